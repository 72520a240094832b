import type { JSX } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";
import type { ViewMessage } from "../../app/view/data.ts";
import { describeError } from "../../core/errors.ts";
import { Fold } from "./fold.tsx";
import { Code } from "./highlight.tsx";
import { Shown } from "./shown.ts";

/** Not SVG, which can hold script. */
const IMAGE = /^image\/(png|jpeg|gif|webp|avif)$/;
const LONGEST_SHOWN_BYTES = 500_000;

interface Attached {
  commit: string;
  index: number;
  name: string;
  mime: string;
}

export function Attachments({ message: { commit, attachments = [] } }: { message: ViewMessage }): JSX.Element {
  return (
    <>
      {attachments.map(({ name, mime }, index) => {
        const content = <Content key={index} commit={commit} index={index} name={name} mime={mime} />;
        if (IMAGE.test(mime)) return content;
        return (
          <Fold key={index} id={`${commit} ${index}`} summary={<span class="target">{name}</span>}>
            {() => content}
          </Fold>
        );
      })}
    </>
  );
}

function Content({ commit, index, name, mime }: Attached): JSX.Element {
  const { source } = useContext(Shown);
  const [{ url, text }, setContent] = useState<{ url?: string; text?: string }>({});
  const isImage = IMAGE.test(mime);
  useEffect(() => {
    const loading = source.attachment(commit, index).then(
      (bytes) => {
        if (mime.startsWith("text/") && bytes.byteLength < LONGEST_SHOWN_BYTES) {
          return { text: new TextDecoder().decode(bytes) };
        }
        return { url: URL.createObjectURL(new Blob([bytes], { type: isImage ? mime : "application/octet-stream" })) };
      },
      (error: unknown) => ({ text: describeError(error), url: undefined }),
    );
    void loading.then(setContent);
    return () => void loading.then(({ url }) => url && URL.revokeObjectURL(url));
  }, [source, commit, index, mime, isImage]);

  if (text !== undefined) return <Code text={text} language={name.split(".").at(-1)} />;
  if (!isImage) {
    return (
      <a class="button" href={url} download={name}>
        Save {name}
      </a>
    );
  }
  return (
    <a class="image" href={url} target="_blank" rel="noreferrer">
      {url && <img src={url} alt={name} />}
    </a>
  );
}
