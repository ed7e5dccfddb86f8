import { current, toQuery } from './route.js';

// Built from its parts, as fetch refuses an address that holds a password.
const here = new URL('api/', import.meta.url);
const BASE = here.origin + here.pathname;

export function get(route, fields = {}) {
  return call(`${route}?${toQuery({ connection: current().connection, ...fields })}`);
}

export function post(route, fields) {
  return call(route, { method: 'POST', headers: { 'Content-Type': 'application/json' }, body: JSON.stringify(fields) });
}

async function call(address, options) {
  const response = await fetch(BASE + address, options).catch(() => {
    throw new Error('The server cannot be reached.');
  });
  if (!response.headers.get('Content-Type')?.startsWith('application/json')) {
    // A container answers an ended session with its own login page.
    throw new Error(response.ok || response.status === 401 || response.status === 403
      ? 'You are signed out. Reload the page to sign in.'
      : `The server answered with status ${response.status}.`);
  }
  const answer = await response.json();
  if (!response.ok) {
    throw Object.assign(new Error(answer.error), { status: response.status });
  }
  return answer;
}
