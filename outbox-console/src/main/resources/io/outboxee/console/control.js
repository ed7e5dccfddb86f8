// What can be done to a subscription. An answer only says that a change was stored, and a failure does not say that it
// was not. So each change's message follows the subscription's state, until that shows what came of it.
import { post } from './api.js';
import { ask } from './dialog.js';
import { button, fill, h, patch, toast } from './dom.js';
import { figure, number, plural, problem } from './format.js';
import { live, poll, stale } from './live.js';
import { current } from './route.js';

// The server gives the same state for a second.
const STATUS_CACHE = 1100;
const FINAL_WORD_SHOWN = 6000;
const SHORT_ENOUGH_TO_VANISH = 60;

export function buttonsOf(each) {
  return h('div', { class: 'actions' },
    each.paused ? button('Resume', () => resume(each), 'resume') : button('Pause', () => pause(each), 'pause'),
    !each.paused && each.backfill?.stage === 'CLEARING' && button('Resume', () => resume(each), 'resume'),
    !each.backfill && button('Backfill', () => backfill(each), 'backfill'),
    !each.backfill && each.rebuildable && button('Rebuild', () => rebuild(each), 'rebuild'),
    !each.deployed && button('Remove', () => remove(each), 'discard'));
}

function pause({ name }) {
  change('pause', name, {
    verb: 'Pause',
    effect: 'Every node stops delivering it, also after a restart. Calls under way finish, and its events are kept.',
    done: () => underWay(`Pausing ${name}.`),
    now: each => each?.pausing ? underWay(`Pausing ${name}${each.calls ? `, ${plural(each.calls, 'call')} running` : ''}.`)
      : each?.paused ? `Paused ${name}.` : `${name} is not paused.`,
  });
}

function resume({ name, backfill }) {
  change('resume', name, {
    verb: 'Resume',
    effect: backfill?.stage === 'CLEARING'
      ? 'If its @OnRebuild method has only failed so far, the rebuild is given up and its backlog is delivered. Otherwise the rebuild goes on.'
      : 'Its backlog is delivered, on every node that has it.',
    done: () => `Resumed ${name}.`,
    now: each => each?.paused ? `${name} is still paused.` : `Resumed ${name}.`,
  });
}

/** How far a backfill or a rebuild is. */
export function progressOf({ stage, queued, percent }) {
  return {
    WAITING: 'Waiting for its calls to end',
    CLEARING: 'Clearing the model',
  }[stage] ?? `${plural(queued, 'event')} queued, ${percent} % of the history`;
}

function backfill({ name, rebuildable }) {
  const start = startOfHistory(false);
  change('backfill', name, {
    verb: 'Backfill',
    subject: start.element,
    effect: ['Its listeners get the published events that are still kept, even those that they have had. An idempotent one',
      ' skips those, so this does not refill a model that was emptied. ',
      rebuildable ? 'Rebuild does that.' : 'That takes a rebuild, which needs a method with @OnRebuild.',
      ' It delivers nothing else until all are queued, and this cannot be stopped.'],
    fields: () => start.isValid() && { since: start.value() ?? new Date(0).toISOString() },
    done: ({ changed, skipped }) => `Gave ${name} ${plural(changed, 'event')}.`
      + (skipped ? ` Its listeners will skip another ${number(skipped)}, which they have handled before.` : ''),
    now: historyOf('backfill', name),
  });
}

function rebuild({ name }) {
  const start = startOfHistory(true);
  change('rebuild', name, {
    verb: 'Rebuild',
    style: 'danger',
    subject: start.element,
    effect: ['Its model is emptied, and its listeners forget what they have handled. They then get the history again, in order.',
      ' The model is incomplete until they have caught up, and this cannot be stopped.'],
    fields: () => start.isValid() && { since: start.value() },
    done: ({ changed }) => `Emptied the model of ${name}, and queued ${plural(changed, 'event')}. They are pending until it has caught up.`,
    now: historyOf('rebuild', name),
  });
}

function startOfHistory(whole) {
  const since = h('input', { type: 'datetime-local', step: 1, required: true, name: 'since', disabled: whole });
  const all = h('input', { type: 'checkbox', name: 'all', checked: whole, onchange: () => since.disabled = all.checked });
  return {
    element: [h('label', { class: 'choice' }, all, 'From the beginning'), h('label', { class: 'field' }, 'Or the events stored from (UTC)', since)],
    isValid: () => since.reportValidity(),
    value: () => all.checked ? undefined : `${since.value}Z`,
  };
}

// Once it has begun, the nodes finish it whatever becomes of the request. Starting it again would deliver all twice.
function historyOf(kind, name) {
  let begun = false;
  return (each, failure) => {
    begun ||= Boolean(each?.backfill || failure?.underWay);
    return each?.backfill ? underWay(`The ${kind} of ${name} goes on by itself, so do not start it again. ${progressOf(each.backfill)}.`)
      : begun ? `The ${kind} of ${name} has finished by itself, and its events are queued${kind === 'rebuild' ? ', unless Resume has given it up' : ''}. Do not start it again.`
      : failure?.status ? `The ${kind} of ${name} is not under way, and was not seen to begin.`
      : `No ${kind} of ${name} is under way. It may have finished: the server's log says so, if it has.`;
  };
}

function remove({ name, pending, pendingIsEstimate, failed, failedIsEstimate }) {
  change('remove', name, {
    verb: 'Remove',
    style: 'danger',
    effect: `This cannot be undone. All that it has collected by then is deleted: at the last look,`
      + ` ${figure(pending, pendingIsEstimate)} pending and ${figure(failed, failedIsEstimate)} failed. It gets no more events.`,
    done: ({ changed }) => `Removed ${name} and ${plural(changed, 'undelivered event')}.`,
    now: each => each ? `${name} is still there, though some of its events may be gone. Remove it again.` : `Removed ${name}.`,
  });
}

const underWay = text => ({ underWay: text });

/** "done" says what an answer means, and "now" what the subscription's state does. Each gives a last word, or one that is under way. */
function change(route, subscription, { fields = () => ({}), done, now, ...question }) {
  const { connection } = current();
  const dialog = ask({ question: `${question.verb} ${subscription}?`, ...question });
  const own = () => live.state?.subscriptions?.find(each => each.name === subscription);
  const showProgress = () => own()?.backfill && fill(dialog.progress, h('progress'), progressOf(own().backfill));
  dialog.go.onclick = async () => {
    const more = fields();
    if (!more) {
      return;
    }
    dialog.wait();
    live.addEventListener('update', showProgress);
    const answer = await post(route, { connection, subscription, ...more }).catch(error => error);
    live.removeEventListener('update', showProgress);
    if (answer.status < 500) {
      // The dialog stays, as the refusal may ask for another choice in it.
      const refusal = h('div', { class: 'problem' }, answer.message.replace('call rebuild(name, since)', 'choose a time.'));
      dialog.isOpen() ? fill(dialog.progress, refusal) : toast(refusal, true);
      dialog.go.disabled = false;
      return;
    }
    dialog.close();
    if (answer instanceof Error) {
      const first = answer.underWay ? `The ${route} of ${subscription} has begun, and goes on by itself. Do not start it again.`
        : `It is not known yet what came of the request to ${route} ${subscription}.`;
      tell(underWay(first), connection, () => now(own(), answer), problem(answer.message));
    } else {
      tell(done(answer), connection, () => now(own()));
    }
    stale();
    setTimeout(poll, STATUS_CACHE);
  };
}

function tell(first, connection, now, failure) {
  if (!first.underWay) {
    toast(first, first.length > SHORT_ENOUGH_TO_VANISH);
    return;
  }
  const text = h('div', {}, first.underWay);
  const message = toast([text, failure], true);
  const freshFrom = Date.now() + STATUS_CACHE;
  live.addEventListener('update', function look() {
    const known = !live.problem && !live.state?.trouble && current().connection === connection && Date.now() >= freshFrom;
    const word = known && live.state?.subscriptions && now();
    word && patch(text, word.underWay ?? word);
    if (!message.isConnected || (word && !word.underWay)) {
      live.removeEventListener('update', look);
      failure || setTimeout(() => message.querySelector('button').click(), FINAL_WORD_SHOWN);
    }
  });
}
