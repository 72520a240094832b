import type { ComponentChildren, JSX } from "preact";
import { useContext, useState } from "preact/hooks";
import { Icon } from "./icons.tsx";
import { Shown } from "./shown.ts";

interface Props {
  /** By which it stays open when it has been scrolled away and back. */
  id: string;
  summary: ComponentChildren;
  /** Called only while it is open. */
  children(): ComponentChildren;
}

export function Fold({ id, summary, children }: Props): JSX.Element {
  const { unfolded } = useContext(Shown);
  const [isOpen, setOpen] = useState(unfolded.has(id));
  const toggle = (open: boolean): void => {
    if (open) unfolded.add(id);
    else unfolded.delete(id);
    setOpen(open);
  };
  return (
    <details class="fold" open={isOpen} onToggle={(event) => toggle(event.currentTarget.open)}>
      <summary>
        <Icon name="chevron" />
        {summary}
      </summary>
      {isOpen && <div class="unfolded">{children()}</div>}
    </details>
  );
}
