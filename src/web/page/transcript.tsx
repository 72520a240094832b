import { type ComponentChildren, Fragment, type JSX, type RefObject } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { ViewMessage } from "../../app/view/data.ts";
import { isSpoken, Unanswered } from "./activity.tsx";
import { IconButton } from "./icons.tsx";
import { Message } from "./message.tsx";
import type { Reading } from "./reading.ts";

/** How far beyond the visible part messages are loaded and drawn. */
const MARGIN_PX = 1200;
const NEAR_END_PX = 40;

interface Props {
  reading: Reading;
  /** Whether the end stays in view as it grows, for as long as the reader is there. */
  follows: boolean;
  /** What comes after the last message. */
  children: ComponentChildren;
}

/** Opens at its end, loads what is earlier on the way up, and draws only the blocks that are near. */
export function Transcript({ reading, follows, children }: Props): JSX.Element {
  const { blocks } = reading;
  const scroller = useRef<HTMLElement>(null);
  const isPinned = useRef(true);
  const [isAway, setAway] = useState(false);
  const first = blocks[0]?.[0];

  const toEnd = (): void => scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  useLayoutEffect(() => {
    const observer = new ResizeObserver(() => isPinned.current && toEnd());
    for (const element of [scroller.current, scroller.current?.firstElementChild])
      if (element) observer.observe(element);
    toEnd();
    return () => observer.disconnect();
  }, []);

  const last = blocks.at(-1);
  const opening = useRef(last);
  if (!follows && last !== opening.current) isPinned.current = false;

  // The browser's own scroll anchoring is off, since it does nothing at the very top.
  const top = useRef<Element>(null);
  useLayoutEffect(() => {
    const block = scroller.current?.querySelector(".block") ?? null;
    if (block && top.current?.isConnected) {
      scroller.current?.scrollBy(0, top.current.getBoundingClientRect().top - block.getBoundingClientRect().top);
    }
    top.current = block;
  }, [first]);

  const lastTop = useRef(0);
  function onScroll({ scrollTop, scrollHeight, clientHeight }: HTMLElement): void {
    const distance = scrollHeight - scrollTop - clientHeight;
    // Growth moves the end away too, but only the reader scrolls up.
    if (distance < NEAR_END_PX) isPinned.current = follows;
    else if (scrollTop < lastTop.current) isPinned.current = false;
    lastTop.current = scrollTop;
    setAway(distance > clientHeight);
  }

  /** What is unfolded opens downwards, under the pointer. */
  function onToggle(): void {
    isPinned.current = false;
    requestAnimationFrame(() => scroller.current && onScroll(scroller.current));
  }

  return (
    <div class="transcript-frame">
      <section
        ref={scroller}
        class="transcript"
        aria-label="Transcript"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it is scrolled with the keyboard
        tabIndex={0}
        onScroll={(event) => onScroll(event.currentTarget)}
        onClickCapture={({ target }) => target instanceof Element && target.closest("summary") && onToggle()}
      >
        <div class="column">
          {first?.parents[0] && <Earlier key={first.commit} scroller={scroller} reading={reading} />}
          {blocks.map((messages, at) => (
            <Block key={messages[0]?.commit} messages={messages} previous={blocks[at - 1]} scroller={scroller} />
          ))}
          {children}
        </div>
      </section>
      {isAway && <IconButton name="down" label="Go to the end" class="to-end" onClick={toEnd} />}
    </div>
  );
}

function useNearness(
  scroller: RefObject<HTMLElement | null>,
  onChange: (entry: IntersectionObserverEntry) => void,
): RefObject<HTMLDivElement | null> {
  const element = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const options = { root: scroller.current, rootMargin: `${MARGIN_PX}px` };
    const observer = new IntersectionObserver((entries) => entries.slice(-1).forEach(onChange), options);
    if (element.current) observer.observe(element.current);
    return () => observer.disconnect();
  }, []);
  return element;
}

function Earlier({ scroller, reading }: { scroller: RefObject<HTMLElement | null>; reading: Reading }): JSX.Element {
  const element = useNearness(scroller, ({ isIntersecting }) => isIntersecting && void reading.loadEarlier());
  return (
    <div ref={element} class="earlier">
      Loading earlier messages…
    </div>
  );
}

/** Far from view, it is an empty box of the height that it had. */
function Block({
  messages,
  previous,
  scroller,
}: {
  messages: ViewMessage[];
  previous: ViewMessage[] | undefined;
  scroller: RefObject<HTMLElement | null>;
}): JSX.Element {
  const [height, setHeight] = useState<number>();
  const element = useNearness(scroller, ({ isIntersecting, boundingClientRect }) =>
    setHeight(isIntersecting ? undefined : boundingClientRect.height || undefined),
  );
  const drawn = useMemo(
    () =>
      messages.map((message, at) => (
        <Fragment key={message.commit}>
          {isSpoken(message) && <Unanswered after={[...(previous ?? []), ...messages.slice(0, at)]} />}
          <Message message={message} />
        </Fragment>
      )),
    [messages, previous],
  );
  return (
    <div ref={element} class="block" style={{ height: height && `${height}px` }}>
      {height === undefined && drawn}
    </div>
  );
}
