// One event by itself: its state in each subscription, what caused it, and what it has caused.
import { get } from './api.js';
import { button, facts, fill, h, note, patch } from './dom.js';
import { exactly, json, number, problem } from './format.js';
import { follow, live } from './live.js';
import { buttonsFor } from './repair.js';
import { link } from './route.js';
import { errorLine, keyLink, rowLink, statusBadge, waitsFor } from './rows.js';

const EFFECTS_SHOWN = 10;

/** Shows a row over the view, and follows it until the signal says that it is closed. */
export function showRow(id, signal) {
  const dialog = document.getElementById('detail');
  const title = h('h2', { id: 'detail-title' }, `#${id}`);
  const [state, relatives, content] = [note('Loading…'), null, null].map(first => h('div', { class: 'stack' }, first));
  const close = button('Close', () => dialog.close());
  let shown;

  function draw(row) {
    const text = JSON.stringify(row);
    if (text !== shown) {
      patch(title, h('span', { class: 'quiet' }, `#${row.id}`), ' ', row.type, ' ', statusBadge(row));
      patch(state, describe(row));
      shown || fill(content, describeContent(row));
      relativesOf(row).then(found => patch(relatives, found), error => patch(relatives, problem(error.message)));
    }
    shown = text;
  }

  function fail(error) {
    shown = undefined;
    patch(title, `#${id}`);
    patch(state, error.status === 404 ? note('This row is gone: it was discarded or purged.') : problem(error.message));
    [relatives, content].forEach(part => patch(part));
  }

  fill(dialog, h('div', { class: 'drawer-head' }, title, close), h('div', { class: 'drawer-body' }, state, relatives, content));
  dialog.open ? close.focus() : dialog.showModal();
  const load = follow('row', { id }, signal, draw, fail);
  live.addEventListener('stale', load, { signal });
  load();
}

const canChange = row => (row.status === 'FAILED' || row.status === 'PENDING') && row.waitingFor !== 'delivery';

function describe(row) {
  return [
    canChange(row) && buttonsFor([row]),
    row.error && [
      h('h3', {}, row.status === 'FAILED' ? 'Error' : 'Earlier error'),
      h('pre', { class: row.status === 'FAILED' ? 'error problem' : 'error', tabindex: 0 },
        row.error.replaceAll('; caused by ', '\ncaused by '), row.thrownAt && `\nat ${row.thrownAt}`),
    ],
    facts([
      ['Subscription', row.subscription ?? (row.subscriptions.join(', ') || null)],
      ['Waits for', waitsFor(row)],
      ['Event id', h('span', { class: 'code' }, row.eventId)],
      ['Key', keyLink(row.key)],
      ['Destination', row.destination],
      ['Failed attempts', number(row.attempts)],
      ['Delivered to', row.deliveredTo.length > 0 && row.deliveredTo.join(', ')],
      ['Still owed to', row.owedTo.length > 0 && row.owedTo.join(', ')],
      ['Stored', exactly(row.storedAt)],
      [row.status === 'PUBLISHED' ? 'Published' : 'Failed', exactly(row.settledAt)],
    ]),
    row.deliveries.length > 0 && [h('h3', {}, 'In each subscription'), list(row.deliveries.map(copy => [
      statusBadge(copy),
      h('div', {}, h('b', {}, copy.subscription), ' ',
        row.deliveries.some(other => other !== copy && other.subscription === copy.subscription) && `for ${copy.listeners.join(', ')} `,
        h('span', { class: 'quiet' }, copy.status === 'FINISHED' ? 'Delivered or discarded' : waitsFor(copy)),
        copy.error && errorLine(copy.error)),
      canChange(copy) && copy.token !== row.token && buttonsFor([copy]),
    ]))],
  ];
}

function describeContent(row) {
  return [
    h('h3', {}, 'Payload'),
    json(row.payload),
    row.payloadLength > row.payload.length
      && note(`The first ${number(row.payload.length)} of ${number(row.payloadLength)} characters.`),
    h('h3', {}, 'Headers'),
    json(row.headers),
  ];
}

// No index has the cause, so the search for effects reads on from this row, and one request may not reach the end.
async function relativesOf(row) {
  const later = { causedBy: row.eventId, idAbove: row.id, order: 'oldest' };
  const [causes, effects] = await Promise.all([
    row.causationId && get('rows', { eventId: row.causationId, limit: 1 }),
    get('rows', { ...later, limit: EFFECTS_SHOWN }),
  ]);
  const line = each => [statusBadge(each), h('div', {}, rowLink(each))];
  const quiet = (...text) => h('div', { class: 'quiet' }, text);
  return [
    causes && [h('h3', {}, 'Caused by'),
      causes.rows.length ? list(causes.rows.map(line)) : quiet(`The event ${row.causationId}, which is not in this table.`)],
    h('h3', {}, 'Has caused'),
    effects.rows.length > 0 && list(effects.rows.map(line)),
    effects.next ? quiet(`Looked as far as #${effects.next.idAbove}. `, h('a', { href: link('events', later) }, 'Search to the end'))
      : effects.rows.length === 0 && quiet('No event in this table.'),
  ];
}

function list(lines) {
  return h('ul', { class: 'lines' }, lines.map(line => h('li', {}, line)));
}
