// The subscriptions with what can be done to them, and the brokers that events come from.
import { post } from './api.js';
import { ask } from './dialog.js';
import { button, card, fill, h, table, toast } from './dom.js';
import { ago, duration, figure, number, plural, problem, rate } from './format.js';
import { live, poll, stale } from './live.js';
import { current, link } from './route.js';

const STATUS_CACHE = 1100;

export function subscriptionsCard(state) {
  return card('Subscriptions', h('span', { class: 'quiet' }, scope(state)), table(COLUMNS, state.subscriptions));
}

/** Whose work the rates, calls and nodes are. */
export function scope({ node, nodes, whyAlone, cannotReport }) {
  return [
    whyAlone ? h('details', {}, h('summary', {}, `Rates and calls are of this node only, ${node}`), whyAlone)
      : h('span', { title: nodes.join(', ') }, `Rates and calls cover all nodes: ${nodes.length} running`),
    cannotReport && problem(cannotReport, 'Other nodes cannot see this one: '),
  ];
}

function stateOf({ paused, backfill, stalls, nodes, lastSeen }) {
  const badge = (text, style, why) => [h('span', { class: `badge ${style}` }, text), why && h('div', { class: 'quiet' }, why)];
  const absent = !nodes.length && (live.state.whyAlone ? 'Not on this node' : 'No node');
  return backfill ? badge('Backfilling', 'accent', `At #${backfill.atId} of #${backfill.lastId}`)
    : paused ? badge('Paused', 'waiting')
    : stalls.length ? badge('Stalled', 'bad', stalls.map(each => h('span', { class: 'error-line', title: each.reason },
      `${each.node}: ${each.reason.replace(/^Since \S+ /, '')}`)))
    : absent ? badge(absent, 'waiting', lastSeen && ['Last consumed ', ago(lastSeen)])
    : badge('Running', 'good');
}

const rowsOf = (each, fields, text, style = '') =>
  h('a', { href: link('events', { subscription: each.name, ...fields }), class: `plain ${style}` }, text);

const COLUMNS = [
  {
    name: 'Subscription',
    style: 'lead',
    cell: each => [h('b', {}, each.name), h('span', { class: 'error-line quiet' }, each.listeners.join(', '))],
  },
  { name: 'State', cell: stateOf },
  { name: 'Pending', style: 'number', cell: each => rowsOf(each, { status: 'PENDING' }, figure(each.pending, each.pendingIsEstimate)) },
  {
    name: 'Oldest',
    style: 'number',
    cell: each => each.pending === 0 ? '–' : rowsOf(each, { status: 'PENDING', order: 'oldest' },
      (each.pendingIsEstimate ? '≈ ' : '') + duration(each.oldestPendingSeconds)),
  },
  { name: 'Rate', style: 'number', cell: each => rate(each.rate) },
  {
    name: 'Failed',
    style: 'number',
    cell: each => rowsOf(each, { status: 'FAILED' }, figure(each.failed, each.failedIsEstimate), each.failed ? 'bad' : ''),
  },
  { name: 'Nodes', style: 'named', cell: ({ nodes }) => h('span', { class: 'error-line quiet', title: nodes.join(', ') }, nodes.join(', ') || '–') },
  {
    name: '',
    style: 'tight',
    cell: each => h('div', { class: 'actions' },
      each.paused ? button('Resume', () => resume(each), 'resume') : button('Pause', () => pause(each), 'pause'),
      button('Backfill', () => backfill(each), 'backfill'),
      !each.deployed && button('Remove', () => remove(each), 'discard')),
  },
];

function pause({ name }) {
  change('pause', name, () => `Paused ${name}.`, {
    verb: 'Pause',
    effect: 'Every node stops delivering it, also after a restart. Calls under way finish, and its events are kept.',
  });
}

function resume({ name }) {
  change('resume', name, () => `Resumed ${name}.`, { verb: 'Resume', effect: 'Its backlog is delivered, on every node that has it.' });
}

function backfill({ name }) {
  const since = h('input', { type: 'datetime-local', step: 1, required: true, name: 'since' });
  change('backfill', name, changed => `Gave ${name} ${plural(changed, 'event')}.`, {
    verb: 'Backfill',
    subject: h('label', { class: 'field' }, 'Events stored from (UTC)', since),
    effect: ['Its listeners get the published events from then on that are still kept, even those that they have had.',
      ' Only idempotent ones skip a repeat. It delivers nothing else until all are copied, and this cannot be stopped.'],
  }, () => since.reportValidity() && { since: `${since.value}Z` });
}

function remove({ name, pending, pendingIsEstimate, failed, failedIsEstimate }) {
  change('remove', name, changed => `Removed ${name} and ${plural(changed, 'undelivered event')}.`, {
    verb: 'Remove',
    style: 'danger',
    effect: `This cannot be undone. All that it has collected by then is deleted: at the last look,`
      + ` ${figure(pending, pendingIsEstimate)} pending and ${figure(failed, failedIsEstimate)} failed. It gets no more events.`,
  });
}

function change(route, subscription, describe, question, moreFields = () => ({})) {
  const { connection } = current();
  const dialog = ask({ question: `${question.verb} ${subscription}?`, ...question });
  dialog.go.onclick = async () => {
    const fields = moreFields();
    if (fields) {
      fill(dialog.cancel, 'Close').focus();
      dialog.go.disabled = true;
      fill(dialog.progress, h('progress'));
      await post(route, { connection, subscription, ...fields }).then(
        ({ changed }) => toast(describe(changed)),
        error => toast(problem(error.message, `Could not ${route} ${subscription}: `), true));
      dialog.close();
      stale();
      setTimeout(poll, STATUS_CACHE);
    }
  };
}

export function sourcesCard({ sources, node }) {
  return sources.length > 0 && card('Received from brokers',
    h('span', { class: 'quiet' }, `On this node only${node ? `, ${node}` : ''}, since its deployment`), table(SOURCE_COLUMNS, sources));
}

const SOURCE_COLUMNS = [
  { name: 'Source', style: 'lead', cell: each => [h('b', {}, each.name), h('div', { class: 'quiet' }, `${each.provider}: ${each.source}`)] },
  {
    name: 'State',
    cell: ({ state, since, reason }) => [
      h('span', { class: `badge ${reason ? 'bad' : 'good'}` }, state[0].toUpperCase() + state.slice(1)),
      reason && h('span', { class: 'error-line quiet', title: reason }, 'Since ', ago(since), ': ', reason),
    ],
  },
  { name: 'Stored', style: 'number', cell: each => number(each.stored) },
  { name: 'Duplicates', style: 'number', cell: each => number(each.duplicates) },
  { name: 'Unreadable', style: 'number', cell: each => number(each.unreadable) },
  { name: 'Last message', style: 'number', cell: each => each.lastMessage ? ago(each.lastMessage) : '–' },
];
