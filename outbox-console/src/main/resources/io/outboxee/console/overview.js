import { chart } from './chart.js';
import { card, facts, fill, h } from './dom.js';
import { groupsIn } from './failed.js';
import { duration, number, plural } from './format.js';
import { live } from './live.js';
import { link } from './route.js';

const GROUPS_SHOWN = 3;
const SAMPLES_IN_RATE = 5;
const OLD_SECONDS = 60;
const REGROUP_PAUSE = 15_000;

export function overviewView(signal) {
  const tiles = {
    pending: tile('Pending', link('events', { status: 'PENDING' })),
    oldest: tile('Oldest pending', link('events', { status: 'PENDING' })),
    failed: tile('Failed', link('failed')),
    rate: tile('Throughput', link('events', { status: 'PUBLISHED' })),
  };
  const backlog = chart([
    { field: 'pending', name: 'Pending', style: 'waiting' },
    { field: 'failed', name: 'Failed', style: 'bad' },
  ]);
  const throughput = chart([
    { field: 'stored', name: 'Stored', style: 'accent' },
    { field: 'finished', name: 'Finished', style: 'good' },
  ], '/s');
  const groups = h('div');
  const stuck = card('What is stuck', h('a', { href: link('failed') }, 'All failed events'), groups);
  const setup = h('div', { class: 'setup' });
  const loadGroups = groupsIn(groups, GROUPS_SHOWN, signal);
  let grouped = { failed: 0, at: 0 };
  let setupShown;

  function refresh() {
    grouped = { failed: live.state?.failed, at: Date.now() };
    return grouped.failed && loadGroups();
  }

  function update() {
    const { state, samples } = live;
    const known = state?.pending !== undefined;
    const rates = samples.slice(1).slice(-SAMPLES_IN_RATE).map(sample => sample.finished);
    tiles.pending.show(known && number(state.pending));
    tiles.oldest.show(known && state.pending > 0 && duration(state.oldestPendingSeconds),
      state?.oldestPendingSeconds > OLD_SECONDS && 'waiting');
    tiles.failed.show(known && number(state.failed), state?.failed > 0 && 'bad');
    tiles.rate.show(known && rates.length > 0 && `${number(rates.reduce((a, b) => a + b) / rates.length)}/s`);
    backlog.draw(samples);
    throughput.draw(samples);
    stuck.hidden = !state?.failed;
    // Grouping reads every failed row, and drawing it again would take the focus away.
    const mayRegroup = !grouped.failed || Date.now() - grouped.at > REGROUP_PAUSE;
    if (known && state.failed !== grouped.failed && mayRegroup && !stuck.contains(document.activeElement)) {
      refresh();
    }
    const columns = state ? describe(state) : [];
    if (JSON.stringify(columns) !== setupShown) {
      setupShown = JSON.stringify(columns);
      fill(setup, columns.map(facts));
    }
  }

  update();
  live.addEventListener('update', update, { signal });
  return {
    element: [
      h('div', { class: 'tiles' }, Object.values(tiles).map(each => each.element)),
      h('div', { class: 'pair' },
        card('Backlog', backlog.legend, backlog.element),
        card('Throughput', throughput.legend, throughput.element)),
      stuck,
      card('Set-up', null, setup),
    ],
    refresh,
  };
}

function tile(name, href) {
  const value = h('strong');
  return {
    element: h('a', { class: 'card tile', href }, h('span', { class: 'quiet' }, name), value),
    show(text, style) {
      fill(value, text || '–').className = style || '';
    },
  };
}

function describe(state) {
  const relay = state.relay && `${state.relay.downstream}, ${state.relayOutage ? 'broker down' : 'no outage seen'}`;
  return [
    [['Database', state.database], ['Connection', state.connection], ['Table', state.table]],
    [['Provider', state.provider], ['Strategy', state.strategy], ['Relay', relay ?? 'None']],
    [
      ['This node', state.consumes ? `Consumes, with ${plural(state.listeners.length, 'listener')}` : 'Only writes'],
      ['Failure', `After ${plural(state.maxAttempts, 'attempt')}${state.blocksOnFailure ? '; blocks its key' : ''}`],
      ['Retention', `Published ${age(state.keepPublishedSeconds)}, inbox ${age(state.keepInboxSeconds)}`],
    ],
  ];
}

function age(seconds) {
  return seconds === undefined ? 'for ever' : duration(seconds);
}
