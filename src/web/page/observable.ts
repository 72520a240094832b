import { useLayoutEffect, useState } from "preact/hooks";

/** State that lives outside the components which draw it. */
export class Observable extends EventTarget {
  protected changed(): void {
    this.dispatchEvent(new Event("change"));
  }
}

/** Draws the calling component again whenever `state` changes. */
export function useObserved<T extends Observable>(state: T): T {
  const [, redraw] = useState({});
  useLayoutEffect(() => {
    const follow = (): void => redraw({});
    state.addEventListener("change", follow);
    return () => state.removeEventListener("change", follow);
  }, [state]);
  return state;
}
