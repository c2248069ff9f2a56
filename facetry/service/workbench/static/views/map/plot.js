// The map's points lie in the unit square. They are drawn on a canvas; all text is ordinary markup.
import { ClusterName, tint } from "../../components/basics.js";
import { findCluster } from "../../lib/lineage.js";
import { html, useLayoutEffect, useMemo, useRef, useState } from "../../lib/ui.js";

const MARGIN = 28;
const REACH = 12; // Pixels within which the pointer is on a point.
const CAPTION = { width: 190, height: 22 };
const FADED = 0.14;

const toPixels = ({ x, y }, { width, height }) => [
  MARGIN + x * (width - 2 * MARGIN),
  MARGIN + (1 - y) * (height - 2 * MARGIN),
];
const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
const placed = ([x, y]) => ({ left: `${x}px`, top: `${y}px` });
const outline = (loop) => `M${loop.join("L")}Z`;

function useSize(element) {
  const [size, setSize] = useState({ width: 0, height: 0 });
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([{ contentRect }]) => setSize(contentRect));
    observer.observe(element.current);
    return () => observer.disconnect();
  }, []);
  return size;
}

/** Each cluster's colour as a canvas needs it, with the style sheet's variable looked up. */
function colorsOf({ clusters }, element) {
  const style = getComputedStyle(element);
  const resolve = (cluster) =>
    style.getPropertyValue(tint(cluster)["--color"].slice("var(".length, -1));
  return new Map([[null, resolve()], ...clusters.map((cluster) => [cluster.id, resolve(cluster)])]);
}

function draw(canvas, size, dots, organization, selected) {
  canvas.width = size.width * devicePixelRatio;
  canvas.height = size.height * devicePixelRatio;
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  const colors = colorsOf(organization, canvas);
  const radius = dots.length > 1000 ? 2.5 : 4;
  for (const { point, at } of dots) {
    context.globalAlpha = !selected.size || selected.has(point) ? 0.82 : FADED;
    context.fillStyle = colors.get(point.cluster);
    context.beginPath();
    context.arc(...at, radius, 0, 2 * Math.PI);
    context.fill();
  }
}

/** Larger clusters are named first, and a name that would cover another is left out. */
function readableCaptions(map, organization, size) {
  const apart = (a, b) =>
    Math.abs(a[0] - b[0]) > CAPTION.width || Math.abs(a[1] - b[1]) > CAPTION.height;
  const inside = ([x, y]) => [
    Math.min(Math.max(x, CAPTION.width / 2), size.width - CAPTION.width / 2),
    y,
  ];
  return map.clusters
    .map((caption) => ({
      cluster: findCluster(organization, caption.id),
      at: inside(toPixels(caption, size)),
    }))
    .sort((a, b) => b.cluster.size - a.cluster.size)
    .reduce(
      (kept, next) => (kept.every(({ at }) => apart(at, next.at)) ? [...kept, next] : kept),
      [],
    );
}

function Tooltip({ dot: { point, at }, organization, size }) {
  const side = (axis, extent) => (at[axis] > extent / 2 ? "calc(-100% - 10px)" : "10px");
  const translate = `${side(0, size.width)} ${side(1, size.height)}`;
  return html`
    <i class="ring" style=${placed(at)} />
    <div class="tooltip card" role="tooltip" style=${{ ...placed(at), translate }}>
      <${ClusterName} cluster=${findCluster(organization, point.cluster)} />
      <p dir="auto">${point.snippet}</p>
    </div>
  `;
}

export function Plot({ map, organization, selected, onSelect }) {
  const [frame, canvas, loop] = [useRef(), useRef(), useRef()];
  const size = useSize(frame);
  const [{ hovered, path }, setPointer] = useState({});
  const dots = useMemo(
    () => map.points.map((point) => ({ point, at: toPixels(point, size) })),
    [size],
  );
  const captions = useMemo(() => readableCaptions(map, organization, size), [size]);
  useLayoutEffect(
    () => draw(canvas.current, size, dots, organization, new Set(selected)),
    [dots, selected],
  );

  const placeOf = (event) => [event.offsetX, event.offsetY];
  const nearest = (place) =>
    dots
      .filter(({ at }) => distance(at, place) < REACH)
      .sort((a, b) => distance(a.at, place) - distance(b.at, place))[0];

  function press(event) {
    event.target.setPointerCapture(event.pointerId);
    loop.current = [placeOf(event)];
  }
  function move(event) {
    loop.current?.push(placeOf(event));
    setPointer(
      loop.current ? { path: outline(loop.current) } : { hovered: nearest(placeOf(event)) },
    );
  }
  function release() {
    const places = loop.current;
    if (!places) return;
    const [shape, context] = [
      new Path2D(outline(places)),
      new OffscreenCanvas(1, 1).getContext("2d"),
    ];
    const isClick = places.every((place) => distance(place, places[0]) < REACH);
    const caught = isClick
      ? [nearest(places[0]) ?? []].flat()
      : dots.filter(({ at }) => context.isPointInPath(shape, ...at));
    onSelect(caught.map(({ point }) => point));
    leave();
  }
  function leave() {
    loop.current = undefined;
    setPointer({});
  }

  return html`
    <div class="plot card" ref=${frame}>
      <canvas
        ref=${canvas}
        role="img"
        aria-label="A map of ${map.points.length} documents"
        onPointerDown=${press}
        onPointerMove=${move}
        onPointerUp=${release}
        onPointerLeave=${leave}
      />
      ${captions.map(
        ({ cluster, at }) => html`
          <span class="map-caption" style=${placed(at)}><${ClusterName} cluster=${cluster} /></span>
        `,
      )}
      <svg aria-hidden="true">
        ${
          path &&
          html`
            <path d=${path} />
          `
        }
      </svg>
      ${
        hovered &&
        html`
          <${Tooltip} dot=${hovered} organization=${organization} size=${size} />
        `
      }
    </div>
  `;
}
