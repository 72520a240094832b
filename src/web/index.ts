import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { setImmediate as nextTick } from "node:timers/promises";
import { getRequestListener } from "@hono/node-server";
import { Hono } from "hono";
import { builtPage } from "../app/view/built-page.ts";
import type { FrontEnds } from "../commands/command.ts";
import { CoppiceError, hasCode } from "../core/errors.ts";
import { apiRoutes } from "./api.ts";
import { Chats } from "./chats.ts";
import { failure } from "./failure.ts";
import { guard, limitBody, Tickets } from "./guard.ts";
import { viewRoutes } from "./view-routes.ts";

const LOOPBACK = "127.0.0.1";

export const startServer: FrontEnds["web"] = async ({ chat, frontEnds, surface }, { port = 0 }) => {
  const token = randomBytes(24).toString("hex");
  const tickets = new Tickets();
  const chats = new Chats(chat);
  // Fixes which session is the latest before any request can change that.
  chats.current();
  const page = await builtPage();

  const routes = new Hono()
    .use(guard(token, tickets), limitBody())
    .post("/view/ticket", (c) => c.json(tickets.issue()))
    .get("/", (c) => c.html(page))
    .route("/api", apiRoutes(chats, frontEnds))
    .route("/view", viewRoutes(chats))
    .onError((error, c) => failure(c, error))
    .notFound((c) => {
      const hint = "/api/openapi.json lists the endpoints.";
      return failure(c, new CoppiceError("not-found", `There is no ${c.req.method} ${c.req.path}`, { hint }));
    });

  // The model's client shares this process, and needs Node's own Request and Response.
  const server = createServer(getRequestListener(routes.fetch, { overrideGlobalObjects: false }));
  // However the chat ends, its server must not keep the process alive.
  if (surface === "chat") server.unref().on("connection", (socket) => socket.unref());
  await once(server.listen(port, LOOPBACK), "listening").catch((error: unknown) => {
    if (!hasCode(error, "EADDRINUSE", "EACCES")) throw error;
    const why = hasCode(error, "EACCES") ? "needs privileges" : "is in use";
    throw new CoppiceError("conflict", `Port ${port} ${why}`, { hint: "Give another, or none to take a free one." });
  });
  return {
    url: `http://${LOOPBACK}:${(server.address() as AddressInfo).port}/?token=${token}`,
    async close() {
      server.close();
      try {
        await chats.close();
      } finally {
        // Lets the last events of the stopped turns out.
        await nextTick();
        server.closeAllConnections();
      }
    },
  };
};
