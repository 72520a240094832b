import type { Attachment } from "../../core/message.ts";
import { type Content, paragraphs } from "../content.ts";
import type { Input } from "../format.ts";
import { amount, type Json, list, object, objects, some, string } from "../json.ts";

/** Recent exports name every file `.dat`. */
const SIGNATURES: [RegExp, string][] = [
  [/^\x89PNG/, "image/png"],
  [/^\xff\xd8\xff/, "image/jpeg"],
  [/^GIF8/, "image/gif"],
  [/^RIFF....WEBP/s, "image/webp"],
];

/** The text of a message, whichever `content_type` it has. */
function textOf(message: Json): string {
  const content = object(message.content);
  const parts = list(content.parts).map((part) => string(object(part).text ?? part));
  const thoughts = objects(content.thoughts).map((each) => `${string(each.summary)}\n${string(each.content)}`.trim());
  const fields = ["title", "url", "text", "result", "user_profile", "user_instructions", "model_set_context"];
  const text = paragraphs([...parts, ...thoughts, ...fields.map((field) => string(content[field]))]);
  return object(message.author).role === "assistant" ? withCitations(text, object(message.metadata)) : text;
}

/** Citations are marks that only ChatGPT can show. They become links where the export explains them. */
function withCitations(text: string, metadata: Json): string {
  const links = new Map<string, string>();
  const characters = list(metadata.citations).length > 0 ? [...text] : [];
  for (const { start_ix: start, end_ix: end, metadata: page } of objects(metadata.citations)) {
    links.set(characters.slice(amount(start), amount(end) ?? 0).join(""), linkTo(object(page)));
  }
  for (const reference of objects(metadata.content_references)) {
    links.set(string(reference.matched_text), some(reference.alt) ?? linkTo(reference));
  }
  return text
    .replace(
      /\ue200[^\ue200\ue201]*\ue201|【[^【】†]*†[^【】]*】/g,
      (mark) => links.get(mark) ?? (mark[0] === "【" ? mark : ""),
    )
    .replace(/[\ue200-\ue206]/g, "");
}

function linkTo({ title, url }: Json): string {
  return some(url) ? ` ([${some(title) ?? "source"}](${string(url)}))` : "";
}

/** Also tells the names of the pictures and uploads that the export does not hold. */
export async function contentWithFiles(message: Json, input: Input): Promise<{ content: Content; missing: string[] }> {
  const files = new Map<string, Json>();
  for (const part of objects(object(message.content).parts)) {
    if (part.content_type === "image_asset_pointer") files.set(string(part.asset_pointer).replace(/^.*?:\/\//, ""), {});
  }
  for (const upload of objects(object(message.metadata).attachments)) files.set(string(upload.id), upload);

  const attachments: Attachment[] = [];
  const missing: string[] = [];
  for (const [id, upload] of files) {
    const asset = await input.asset(id);
    if (!asset) {
      missing.push(some(upload.name) ?? id);
      continue;
    }
    const start = String.fromCharCode(...asset.data.subarray(0, 12));
    const mime =
      SIGNATURES.find(([signature]) => signature.test(start))?.[1] ?? some(upload.mime_type ?? upload.mimeType);
    attachments.push({
      name: some(upload.name) ?? asset.name,
      mime: mime ?? "application/octet-stream",
      data: asset.data,
    });
  }
  return { content: { text: textOf(message), ...(attachments.length > 0 && { attachments }) }, missing };
}
