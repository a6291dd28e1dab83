// The stage's look. It is in a layer, so that any rule of the page's own overrides it.

export const STYLE = `@layer pykernels {
  .pk-stage { display: grid; gap: 1rem; }
  .pk-stage [hidden], .pk-stage > :empty, .pk-legend:empty, .pk-figure strong:empty { display: none; }
  .pk-figures { display: flex; flex-wrap: wrap; gap: 1rem; justify-content: center; }

  .pk-figure {
    display: grid;
    gap: 0.4rem;
    align-content: start;
    container-type: inline-size;
    margin: 0;
    width: min(100%, max(var(--pk-height, 32rem) * var(--pk-ratio), 14rem));
    grid-template-columns: minmax(0, 1fr);
  }
  .pk-figure canvas {
    aspect-ratio: var(--pk-ratio);
    border-radius: 6px;
    cursor: crosshair;
    justify-self: center;
    width: min(100%, var(--pk-height, 32rem) * var(--pk-ratio));
  }
  .pk-figure:not(.pk-plot) canvas {
    background: repeating-conic-gradient(#8883 0 25%, #0000 0 50%) 0 0 / 16px 16px;
  }
  .pk-animating .pk-figure:not(.pk-plot) canvas { touch-action: pinch-zoom; }
  .pk-blocky canvas { image-rendering: pixelated; }
  .pk-figure figcaption, .pk-legend, .pk-clock, .pk-picture {
    align-items: center;
    display: flex;
    font-size: 0.8rem;
    gap: 0.5rem;
  }
  .pk-figure figcaption { flex-wrap: wrap; gap: 0 0.5rem; }
  .pk-figure figcaption > :last-child { display: flex; gap: 0.25rem; }
  @container (width < 22rem) { .pk-figure figcaption > :last-child { flex-basis: 100%; } }
  .pk-figure strong { overflow-wrap: anywhere; }
  .pk-readout { flex: 1 1 4rem; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
  .pk-readout, .pk-legend, .pk-value, .pk-rate { font-variant-numeric: tabular-nums; }
  .pk-legend span { border-radius: 4px; flex: 1; height: 8px; }

  .pk-controls {
    display: grid;
    gap: 0.5rem 2rem;
    grid-template-columns: repeat(auto-fill, minmax(min(100%, 16rem), 1fr));
  }
  .pk-control { align-items: center; display: flex; gap: 0.6rem; min-height: 1.9rem; }
  .pk-control > span:first-child { flex: 0 0 5.5rem; overflow-wrap: anywhere; }
  .pk-control select, .pk-control [type="range"] { flex: 1; min-width: 0; }
  .pk-value { min-width: 3em; text-align: right; }
  .pk-download { grid-column: 1 / -1; justify-content: center; }
  .pk-download .pk-value { white-space: nowrap; }
  .pk-download progress { flex: 0 1 12rem; min-width: 0; }
  .pk-picture { flex-wrap: wrap; grid-column: 1 / -1; }
  .pk-note { overflow-wrap: anywhere; }
}`;
