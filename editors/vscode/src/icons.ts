// The pictures in the gutter. Each differs from the others in shape too, not only in colour.

import { type DecorationRenderOptions, Uri } from "vscode";
import type { Icon } from "./marks";

const palettes = {
  light: { green: "#1a7f37", red: "#cf222e", grey: "#8c959f" },
  dark: { green: "#56d364", red: "#ff6b61", grey: "#7d8590" },
};

const drawings: Record<Icon, { colour: "green" | "red" | "grey"; shape: string }> = {
  passed: { colour: "green", shape: '<path d="M3.5 8.5l3 3 6-7" stroke-width="2.2"/>' },
  cached: { colour: "green", shape: '<path d="M4.5 7l2.3 2.3 4.7-5.3M4.5 12.5h7" stroke-width="1.1" opacity=".8"/>' },
  failed: { colour: "red", shape: '<path d="M4 4l8 8M12 4l-8 8" stroke-width="2.2"/>' },
  skipped: { colour: "grey", shape: '<path d="M4.5 8h7" stroke-width="1.8"/>' },
  covered: { colour: "green", shape: '<circle cx="8" cy="8" r="3" fill="currentColor" stroke="none"/>' },
  coveredByFailure: { colour: "red", shape: '<path d="M8 4l4 4-4 4-4-4z" fill="currentColor" stroke="none"/>' },
  uncovered: { colour: "grey", shape: '<circle cx="8" cy="8" r="2.8" stroke-width="1.2"/>' },
};

export type Age = "current" | "outdated";

export function gutterIcon(icon: Icon, age: Age): DecorationRenderOptions {
  const { colour, shape } = drawings[icon];
  const picture = (theme: keyof typeof palettes) => {
    const paint = age === "current" ? `color="${palettes[theme][colour]}"` : `color="${palettes[theme].grey}" opacity=".55"`;
    const svg = `<svg xmlns="http://www.w3.org/2000/svg" id="${age}-${icon}" width="16" height="16" ${paint} fill="none"`
      + ` stroke="currentColor" stroke-linecap="round" stroke-linejoin="round">${shape}</svg>`;
    return { gutterIconPath: Uri.parse(`data:image/svg+xml;base64,${Buffer.from(svg).toString("base64")}`) };
  };
  return { light: picture("light"), dark: picture("dark") };
}
