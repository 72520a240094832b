// The only module that knows pi-tui. Its components, key decoding and text measuring are used. Its `TUI` renderer is
// not: that throws on a wide line, writes logs under ~/.pi and wipes the scrollback when an old line changes.
import {
  Editor,
  type EditorTheme,
  Markdown,
  type MarkdownTheme,
  setCapabilities,
  type TUI,
} from "@earendil-works/pi-tui";

export {
  type AutocompleteItem,
  type AutocompleteProvider,
  type Editor,
  Input,
  parseKey,
  StdinBuffer,
  truncateToWidth,
  visibleWidth,
  wrapTextWithAnsi,
} from "@earendil-works/pi-tui";

/** Components cannot lay out a wide character in less. What does not fit is clipped when it is drawn. */
export const NARROWEST = 8;

export function createEditor(host: { readonly rows: number; update(): void }, theme: EditorTheme): Editor {
  const tui = { terminal: host, requestRender: () => host.update() };
  return new Editor(tui as unknown as TUI, theme, { paddingX: 1, autocompleteMaxVisible: 8 });
}

export function markdownLines(text: string, width: number, theme: MarkdownTheme): string[] {
  // Without hyperlinks, a link shows where it leads.
  setCapabilities({ images: null, trueColor: false, hyperlinks: false });
  return new Markdown(text, 0, 0, theme).render(Math.max(width, NARROWEST)).map((line) => line.trimEnd());
}
