/**
 * Runs `look` now, and again after each pause while the page can be seen. Returns the way to stop.
 * An open stream for each tab would use up the six connections that a browser allows to one server.
 */
export function poll(look: () => Promise<unknown>, pauseMs: number): () => void {
  let isLooking = false;
  const tick = (): void => {
    if (isLooking || document.hidden) return;
    isLooking = true;
    void look().finally(() => {
      isLooking = false;
    });
  };
  void look();
  const timer = setInterval(tick, pauseMs);
  return () => clearInterval(timer);
}
