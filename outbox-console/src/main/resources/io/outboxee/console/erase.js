// Erasing one person's data. The subject stays out of the address, which browsers and servers keep.
import { post } from './api.js';
import { ask } from './dialog.js';
import { card, h, toast } from './dom.js';
import { plural, problem } from './format.js';

export function eraseView() {
  const input = h('input', { name: 'subject', required: true, pattern: '.*\\S.*', autocomplete: 'off', spellcheck: 'false' });
  const onsubmit = event => {
    event.preventDefault();
    confirm(input.value.trim(), () => input.value = '');
  };
  const form = h('form', { class: 'filter', onsubmit },
    h('p', { class: 'quiet' }, 'This makes the @Personal values null in every stored event whose @DataSubject is exactly this,',
      ' on all connections. The events stay. What listeners have stored and what brokers have received is not touched.'),
    h('label', {}, 'Data subject, such as a customer’s id', input),
    h('button', { class: 'discard' }, 'Erase'));
  return { element: card('Erase a person’s data', null, form), refresh: () => {} };
}

function confirm(subject, onDone) {
  const dialog = ask({
    question: 'Erase the personal values of this subject?',
    subject: h('span', { class: 'code' }, subject),
    effect: 'This cannot be undone. Events that are still to be delivered, or are replayed later, arrive without these values.',
    verb: 'Erase',
    style: 'danger',
  });
  dialog.go.onclick = async () => {
    dialog.wait();
    try {
      const { changed } = await post('erase', { subject });
      toast(changed ? `Erased the personal values of ${plural(changed, 'event')}.`
        : 'Nothing was erased: no stored event has personal values of this subject. Check its spelling.', true);
      changed && onDone();
    } catch (error) {
      const refused = error.status === 422 ? 'The erasure is incomplete. ' : 'Nothing was erased: ';
      toast(problem(error.message, error.status < 500 ? refused : 'The erasure may be incomplete, so repeat it: '), true);
    }
    dialog.close();
  };
}
