import { card, fill, h, note, table } from './dom.js';
import { live } from './live.js';

const COLUMNS = [
  {
    name: 'Subscriber',
    style: 'wide',
    cell: ({ id, method }) => [h('b', {}, id), method !== id && h('div', { class: 'quiet' }, method)],
  },
  { name: 'Event types', cell: ({ types }) => h('span', { class: 'code' }, types) },
  { name: 'Order', style: 'tight', cell: ({ order }) => order },
  { name: '', style: 'tight', cell: ({ badge }) => badge && h('span', { class: `badge ${badge.style}` }, badge.text) },
];

export function subscribersView() {
  const body = h('div');

  function refresh() {
    const { listeners = [], relay, relayOutage } = live.state ?? {};
    const subscribers = listeners.map(listener =>
      ({ ...listener, badge: listener.idempotent && { text: 'Idempotent', style: 'accent' } }));
    if (relay) {
      const badge = relayOutage && { text: 'Broker down', style: 'bad' };
      subscribers.push({ id: 'Relay', method: relay.downstream, types: relay.types, order: 'last', badge });
    }
    fill(body, subscribers.length ? table(COLUMNS, subscribers) : note('This node has no subscribers.'));
  }

  return { element: card('Subscribers on this node, in calling order', null, body), refresh };
}
