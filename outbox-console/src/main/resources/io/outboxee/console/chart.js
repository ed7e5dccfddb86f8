import { fill, h, svg } from './dom.js';
import { duration, number } from './format.js';

const SHORTEST_SPAN = 60_000;
const WIDTH = 1000;
const HEIGHT = 100;
const compact = new Intl.NumberFormat('en', { notation: 'compact' });

/** A line for each series: { field, name, style }. The legend has the latest values, or those under the pointer. */
export function chart(series, unit = '') {
  const legend = h('div', { class: 'legend' });
  const scale = h('div', { class: 'scale', 'aria-hidden': 'true' });
  const times = h('div', { class: 'times', 'aria-hidden': 'true' });
  const plot = svg('svg', {
    viewBox: `0 0 ${WIDTH} ${HEIGHT}`,
    preserveAspectRatio: 'none',
    'aria-hidden': 'true',
    onpointermove: event => point(event.offsetX / plot.clientWidth * WIDTH),
    onpointerleave: () => point(null),
  });
  let samples = [];
  let pointer = null;

  function point(x) {
    pointer = x;
    draw(samples);
  }

  function draw(all) {
    samples = all.filter(sample => sample[series[0].field] !== undefined);
    const end = samples.at(-1)?.at ?? 0;
    const span = Math.max(SHORTEST_SPAN, end - (samples[0]?.at ?? 0));
    const top = roundUp(Math.max(0, ...samples.flatMap(sample => series.map(({ field }) => sample[field]))));
    const x = sample => WIDTH * (1 - (end - sample.at) / span);
    const shown = pointer === null ? samples.at(-1) : samples.find(sample => x(sample) >= pointer);

    fill(plot,
      [0, HEIGHT / 2, HEIGHT].map(y => svg('path', { class: 'grid', d: `M0 ${y}H${WIDTH}` })),
      samples.length > 0 && series.map(({ field, style }) => {
        const place = sample => `${x(sample)} ${HEIGHT * (1 - sample[field] / top)}`;
        const line = 'M' + samples.map(place).join('L');
        return [
          svg('path', { class: `area ${style}`, d: `${line}V${HEIGHT}H${x(samples[0])}Z` }),
          svg('path', { class: `line ${style}`, d: line }),
          shown && svg('path', { class: `dot ${style}`, d: `M${place(shown)}h0` }),
        ];
      }),
      pointer !== null && shown && svg('path', { class: 'cursor', d: `M${x(shown)} 0V${HEIGHT}` }));
    fill(scale, [top, top / 2, 0].map(value => h('span', {}, compact.format(value))));
    fill(times, [span, span / 2].map(back => h('span', {}, `${duration(back / 1000)} ago`)), h('span', {}, 'now'));
    fill(legend, series.map(({ field, name, style }) => h('span', {},
      h('i', { class: style }), `${name} `, h('b', {}, shown ? number(shown[field]) + unit : '–'))));
  }

  return { legend, element: h('div', { class: 'chart' }, scale, plot, times), draw };
}

/** A top for the scale whose half is round too. */
function roundUp(value) {
  const magnitude = 10 ** Math.floor(Math.log10(Math.max(1, value)));
  return [2, 4, 6, 8, 10].find(step => step * magnitude >= value) * magnitude;
}
