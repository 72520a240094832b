// When a server refuses a part of the request that the conversation can do without, that part is left out from then on.
import type { ModelRequest } from "../core/model.ts";
import { imageKey } from "./protocol.ts";
import type { Extra, Target } from "./target.ts";

const COMPLAINTS: [Extra, RegExp][] = [
  ["usage", /stream_options|include_usage/],
  ["summary", /reasoning.summar|parameter: 'reasoning'/i],
  ["encryption", /encrypted content is not supported|"param":"include/i],
  ["cache", /prompt_cache_key|cache_control/],
];

/** The model cannot see, or one image is damaged or too large. Either would otherwise fail every later turn. */
const BAD_IMAGE =
  /(not|n't) support.{0,40}(image|vision|multimodal)|(image|vision).{0,60}((not|only) supported|exceed|too large)|support image input|not a multimodal|unknown variant .image_url|(valid|unsupported|process|decode|load)[_ ](input )?image|image_parse_error/i;

const BAD_REPLAY =
  /invalid_encrypted_content|encrypted content.{0,80}could not be|(invalid|corrupted).{0,20}signature|signature.{0,20}(invalid|not valid)|required (following|'reasoning') item|reasoning(_content|_details)?\W.{0,40}(is unsupported|not permitted)|(extra_forbidden|unknown field).{0,80}reasoning/i;

/** Changes what `target` is sent so as to meet the complaint. Returns what is now left out, if anything. */
export function adapt(
  target: Target,
  { messages }: ModelRequest,
  complaint: string,
): Extra | "reasoning" | "images" | undefined {
  const replayed = messages
    .slice(target.replayFrom)
    .some((sent) => sent.role === "assistant" && sent.reasoning?.replay);
  if (replayed && BAD_REPLAY.test(complaint)) {
    // The first time, only what is there is taken for stale; the second time, the server takes none.
    target.replayFrom = target.replayFrom ? Number.POSITIVE_INFINITY : messages.length;
    return "reasoning";
  }
  const images = messages.flatMap((sent) => (sent.role !== "assistant" && sent.images) || []).map(imageKey);
  if (images.some((key) => !target.refusedImages.has(key)) && BAD_IMAGE.test(complaint)) {
    for (const key of images) target.refusedImages.add(key);
    return "images";
  }
  const [extra] = COMPLAINTS.find(([name, pattern]) => !target.refused.has(name) && pattern.test(complaint)) ?? [];
  if (extra) target.refused.add(extra);
  return extra;
}
