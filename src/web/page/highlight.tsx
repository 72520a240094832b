import hljs from "highlight.js/lib/common";
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";

/** Longer code is shown plain: some grammars take time that grows faster than the text. */
const LONGEST_HIGHLIGHTED = 20_000;

export function Code({ text, language = "" }: { text: string; language?: string }): JSX.Element {
  const html = useMemo(() => {
    if (text.length > LONGEST_HIGHLIGHTED || !hljs.getLanguage(language)) return undefined;
    return hljs.highlight(text, { language, ignoreIllegals: true }).value;
  }, [text, language]);
  return (
    <pre class="code">
      {/* highlight.js escapes the text, and adds only spans. */}
      {html ? <code dangerouslySetInnerHTML={{ __html: html }} /> : <code>{text}</code>}
    </pre>
  );
}
