import hljs from "highlight.js/lib/common";
import { blue, cyan, dim, green, magenta, type Paint, red, yellow } from "../terminal/theme.ts";

const SCOPES: [RegExp, Paint][] = [
  [/^(keyword|doctag|template-tag|selector-tag|name)$/, magenta],
  [/^(string|regexp|addition)$/, green],
  [/^(number|literal|symbol|bullet|variable|template-variable)$/, yellow],
  [/^(title|section|selector-id|selector-class)$/, blue],
  [/^(built_in|type|attr|attribute|meta)$/, cyan],
  [/^(comment|quote)$/, dim],
  [/^deletion$/, red],
];
const ENTITIES: Record<string, string> = { "&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&#x27;": "'" };

/** Each line stands alone: no style runs on into the next. An unknown language is left plain. */
export function highlight(code: string, language: string): string[] {
  if (!hljs.getLanguage(language)) return code.split("\n");
  const open: (Paint | undefined)[] = [];
  const { value: html } = hljs.highlight(code, { language, ignoreIllegals: true });
  const painted = html.replace(/<span class="(?:hljs-)?([\w-]+)[^>]*>|<\/span>|[^<\n]+/g, (token, scope?: string) => {
    if (scope) open.push(SCOPES.find(([names]) => names.test(scope))?.[1]);
    else if (token === "</span>") open.pop();
    else {
      const text = token.replace(/&[#\w]+;/g, (entity) => ENTITIES[entity] ?? entity);
      return open.findLast(Boolean)?.(text) ?? text;
    }
    return "";
  });
  return painted.split("\n");
}
