import { useEffect, useState } from "preact/hooks";

/** What is shown. It lives in the address, so reloading and going back work. */
export interface Route {
  /** Empty for a session that has yet to start; absent for the server's current one. */
  session?: string;
  /** A commit to read up to, in place of the active branch. */
  at?: string;
  /** A session or branch to compare with. */
  against?: string;
}

export function hrefOf(route: Route): string {
  return `#${new URLSearchParams(Object.entries(route).filter(([, value]) => value !== undefined))}`;
}

export function navigate(route: Route, { replace = false } = {}): void {
  if (replace) location.replace(hrefOf(route));
  else location.assign(hrefOf(route));
}

export function currentRoute(): Route {
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

export function useRoute(): Route {
  const [route, setRoute] = useState(currentRoute);
  useEffect(() => {
    const follow = (): void => setRoute(currentRoute());
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  return route;
}
