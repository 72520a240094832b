import { isAbsolute } from "node:path";
import { Readable, Writable } from "node:stream";
import * as acp from "@agentclientprotocol/sdk";
import { App } from "../app/app.ts";
import { adoptMovedSessions, openSession } from "../app/sessions/resume.ts";
import { VERSION } from "../app/version.ts";
import type { FrontEnds } from "../commands/command.ts";
import { CoppiceError, describeError, hasCode } from "../core/errors.ts";
import { Thread } from "./thread.ts";

const SESSIONS_A_PAGE = 100;
const INVALID_PARAMS = -32602;
const INTERNAL_ERROR = -32603;

export const serveAcp: FrontEnds["acp"] = async (context) => {
  const apps = new Map<string, App>();
  const threads = new Map<string, Thread>();

  function appIn(folder: string): App {
    if (!isAbsolute(folder)) throw new CoppiceError("usage", `The folder ${folder} is not an absolute path`);
    const app = apps.get(folder) ?? new App(context.app.env, folder, context.app.store);
    apps.set(folder, app);
    return app;
  }

  function thread(id: string): Thread {
    const found = threads.get(id);
    if (found) return found;
    throw new CoppiceError("not-found", `The session ${id} is not open`, { hint: "Load it first." });
  }

  async function open(client: acp.AgentContext, request: acp.NewSessionRequest, id?: string): Promise<Thread> {
    const app = appIn(request.cwd);
    const opened = new Thread(context, app, client, request.mcpServers, id);
    await threads.get(opened.id)?.close();
    if (id) await opened.load(await openSession(app, context.ui, id));
    threads.set(opened.id, opened);
    opened.advertiseCommands();
    return opened;
  }

  const connection = acp
    .agent({ name: "coppice" })
    .onRequest("initialize", () => ({
      protocolVersion: acp.PROTOCOL_VERSION,
      agentInfo: { name: "coppice", title: "Coppice", version: VERSION },
      agentCapabilities: {
        loadSession: true,
        sessionCapabilities: { list: {}, close: {} },
        promptCapabilities: { image: true, embeddedContext: true },
        mcpCapabilities: { http: true },
      },
      authMethods: [],
    }))
    .onRequest("session/new", ({ client, params }) =>
      explained(async () => {
        const opened = await open(client, params);
        return { sessionId: opened.id, modes: await opened.modes() };
      }),
    )
    .onRequest("session/load", ({ client, params }) =>
      explained(async () => ({ modes: await (await open(client, params, params.sessionId)).modes() })),
    )
    .onRequest("session/list", ({ params }) =>
      explained(async () => {
        const app = params.cwd ? appIn(params.cwd) : undefined;
        if (app) await adoptMovedSessions(app, context.ui);
        const all = context.app.store.catalogue.entries({ workspace: app?.workspace });
        const end = (Number(params.cursor) || 0) + SESSIONS_A_PAGE;
        const sessions = all.slice(end - SESSIONS_A_PAGE, end).map(({ id, name, workspace, updatedAt }) => ({
          sessionId: id,
          cwd: params.cwd ?? (workspace || context.app.workspace),
          title: name,
          updatedAt: new Date(updatedAt).toISOString(),
        }));
        return { sessions, nextCursor: end < all.length ? String(end) : undefined };
      }),
    )
    .onRequest("session/prompt", ({ params, signal }) =>
      explained(async () => ({ stopReason: await thread(params.sessionId).prompt(params.prompt, signal) })),
    )
    .onRequest("session/set_mode", ({ params }) => explained(() => thread(params.sessionId).setAgent(params.modeId)))
    .onRequest("session/close", ({ params }) =>
      explained(async () => {
        await thread(params.sessionId).close();
        threads.delete(params.sessionId);
      }),
    )
    .onNotification("session/cancel", ({ params }) => threads.get(params.sessionId)?.cancel())
    .connect(
      acp.ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin) as ReadableStream<Uint8Array>),
    );

  context.signal.addEventListener("abort", () => connection.close());
  await connection.closed;
  await Promise.all([...threads.values()].map((each) => each.close()));
  await Promise.all([...apps.values()].map((app) => app.close()));
  process.stdin.destroy();
};

/** The SDK would report any failure as "Internal error". */
async function explained<T>(work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw new acp.RequestError(
      hasCode(error, "usage", "not-found") ? INVALID_PARAMS : INTERNAL_ERROR,
      describeError(error),
    );
  }
}
