// False blocks against misses, at each threshold.

import { card, select } from "../shared/controls.js";
import { fill, h, svg } from "../shared/dom.js";
import { percent } from "../shared/format.js";

const [LEFT, TOP, WIDTH, HEIGHT] = [56, 10, 330, 210];
const TICKS = [0, 0.25, 0.5, 0.75, 1];
const x = (share) => LEFT + share * WIDTH;
const y = (share) => TOP + (1 - share) * HEIGHT;

export function curveChart({ curve, curve_by_set: bySet, system, metrics, breakdowns }) {
  const { threshold } = system.settings;
  const sets = Object.entries(bySet).filter(([, points]) => points.length > 0);
  const curves = [
    ["Mean of the sets", curve, metrics],
    ...sets.map(([name, points]) => [name, points, breakdowns.set[name].metrics]),
  ];
  const [plot, reading] = [h("div"), h("p", { class: "quiet", role: "status" })];
  const slider = h("input", { type: "range", "aria-label": "Threshold", min: 0, oninput: () => draw() });
  let [points, own] = [];

  /** The run's own point comes from its decisions, so it is right at any threshold, and with none. */
  function choose(place) {
    const [, given, figures] = curves[place];
    own = { threshold, false_block_rate: figures.false_block_rate.value, miss_rate: 1 - figures.recall.value };
    const others = given.filter((point) => point.threshold !== threshold);
    const before = others.filter((point) =>
      threshold ? point.threshold < threshold : point.false_block_rate < own.false_block_rate,
    );
    points = others.toSpliced(before.length, 0, own);
    Object.assign(slider, { max: points.length - 1, value: before.length });
    draw();
  }

  function draw() {
    const point = points[slider.valueAsNumber];
    const [blocked, missed] = [point.false_block_rate, point.miss_rate].map((share) => h("strong", {}, percent(share)));
    const at = point.threshold && `At ${Number(point.threshold.toFixed(3))}`;
    slider.ariaValueText = point !== own ? at : at ? `${at}, where this run decided` : "By this run's own decisions";
    fill(
      reading,
      `${slider.ariaValueText}, `,
      blocked,
      " of true answers are blocked and ",
      missed,
      " of false ones pass.",
    );
    fill(plot, drawing(points, point, own));
  }

  choose(0);
  const aside =
    sets.length > 1 &&
    select(
      "Set",
      curves.map(([name], place) => [String(place), name]),
      "0",
      choose,
    );
  const control = h("div", { class: "threshold" }, h("span", {}, "Threshold"), slider);
  return card({ heading: "False blocks against misses", aside }, plot, control, reading);
}

function drawing(points, chosen, own) {
  const place = (point) => ({ cx: x(point.false_block_rate), cy: y(point.miss_rate) });
  const label = "The miss rate against the false-block rate. The slider below reads out each point.";
  return svg(
    "svg",
    { class: "curve", viewBox: "0 0 408 264", role: "img", "aria-label": label },
    TICKS.map((tick) => [
      svg("path", { class: "grid", d: `M${x(0)} ${y(tick)}H${x(1)}M${x(tick)} ${y(0)}V${y(1)}` }),
      svg("text", { x: x(tick), y: y(0) + 20, "text-anchor": "middle" }, `${tick * 100}%`),
      svg("text", { x: x(0) - 9, y: y(tick) + 4, "text-anchor": "end" }, `${tick * 100}%`),
    ]),
    svg("path", { class: "chance", d: `M${x(0)} ${y(1)}L${x(1)} ${y(0)}` }),
    svg("text", { x: x(0.52), y: y(0.53) }, "chance"),
    svg("text", { x: x(0.5), y: y(0) + 38, "text-anchor": "middle" }, "True answers blocked"),
    svg("text", { transform: `translate(11 ${y(0.5)}) rotate(-90)`, "text-anchor": "middle" }, "False answers missed"),
    svg("polyline", { points: points.map((point) => Object.values(place(point))).join(" ") }),
    points.map((point) => svg("circle", { ...place(point), r: 2 })),
    svg("circle", { class: "chosen", ...place(chosen), r: 6 }),
    svg("circle", { class: "own", ...place(own), r: 3.5 }),
    svg(
      "text",
      { class: "own", x: Math.min(place(own).cx + 9, x(0.88)), y: Math.max(place(own).cy - 9, TOP + 22) },
      "this run",
    ),
  );
}
