// When a server refuses a part of the request that the conversation can do without, that part is left out from then on.
import type { ModelRequest } from "../core/model.ts";
import type { Extra, Target } from "./target.ts";

const COMPLAINTS: [Extra, RegExp][] = [
  ["usage", /stream_options|include_usage/],
  ["summary", /reasoning.summar|parameter: 'reasoning'/i],
  ["encryption", /encrypted content is not supported|"param":"include/i],
  ["cache", /prompt_cache_key|cache_control/],
  [
    "images",
    /(not|n't) support.{0,40}(image|vision|multimodal)|(image|vision).{0,60}(not|only) supported|support image input|not a multimodal|unknown variant .image_url/i,
  ],
];

const BAD_REPLAY =
  /invalid_encrypted_content|encrypted content.{0,80}could not be|(invalid|corrupted).{0,20}signature|signature.{0,20}(invalid|not valid)|required (following|'reasoning') item|reasoning(_content|_details)?\W.{0,40}(is unsupported|not permitted)|(extra_forbidden|unknown field).{0,80}reasoning/i;

/** Changes what `target` is sent so as to meet the complaint. Returns what is now left out, if anything. */
export function adapt(target: Target, { messages }: ModelRequest, complaint: string): Extra | "reasoning" | undefined {
  const replayed = messages
    .slice(target.replayFrom)
    .some((sent) => sent.role === "assistant" && sent.reasoning?.replay);
  if (replayed && BAD_REPLAY.test(complaint)) {
    // The first time, only what is there is taken for stale; the second time, the server takes none.
    target.replayFrom = target.replayFrom ? Number.POSITIVE_INFINITY : messages.length;
    return "reasoning";
  }
  const hasImages = messages.some((sent) => sent.role !== "assistant" && sent.images?.length);
  const [extra] =
    COMPLAINTS.find(
      ([name, pattern]) => !target.refused.has(name) && (name !== "images" || hasImages) && pattern.test(complaint),
    ) ?? [];
  if (extra) target.refused.add(extra);
  return extra;
}
