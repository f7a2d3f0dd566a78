/** Draws one contender's run times against the yardstick's, as SVG. */

export interface Bar {
  readonly label: string;
  readonly ratio: number;
}

const WIDTH = 720;
const LEFT = 130;
const TOP = 56;
const ROW = 19;

/** The last bar is the summary. */
export function chart(title: string, bars: readonly Bar[]): string {
  const height = TOP + bars.length * ROW + 16;
  const scale = (WIDTH - LEFT - 60) / Math.max(1.2, ...bars.map((bar) => bar.ratio));
  const level = (LEFT + scale).toFixed(1);
  const rows = bars.map(({ label, ratio }, at) => {
    const isSummary = at === bars.length - 1;
    const y = TOP + at * ROW + (isSummary ? 6 : 0);
    const length = ratio * scale;
    return [
      `<g font-weight="${isSummary ? "bold" : "normal"}">`,
      `<text x="${LEFT - 8}" y="${y + 11}" text-anchor="end">${label}</text>`,
      `<rect x="${LEFT}" y="${y}" width="${length.toFixed(1)}" height="14" fill="${isSummary ? "#1f4e8c" : "#5b8fd1"}"/>`,
      `<text x="${(LEFT + length - 5).toFixed(1)}" y="${y + 11}" text-anchor="end" fill="#fff">${ratio.toFixed(2)}</text>`,
      "</g>",
    ].join("");
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${height}" width="${WIDTH}" font-family="sans-serif" font-size="12" fill="#222">`,
    `<title>${title}</title>`,
    `<rect width="${WIDTH}" height="${height}" fill="#fff"/>`,
    `<text x="12" y="22" font-size="14" font-weight="bold">${title}</text>`,
    `<line x1="${level}" y1="${TOP - 6}" x2="${level}" y2="${height - 6}" stroke="#b33" stroke-dasharray="4 3"/>`,
    `<text x="${level}" y="${TOP - 11}" text-anchor="middle" fill="#b33">the same time</text>`,
    ...rows,
    "</svg>\n",
  ].join("\n");
}
