// Real git servers on loopback. Each gives a remote's address, the environment that logs in, and its repository.
import { execFileSync, type SpawnOptions, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdirSync } from "node:fs";
import { createServer } from "node:http";
import { type AddressInfo, connect, createServer as createTcpServer } from "node:net";
import { userInfo } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { buffer } from "node:stream/consumers";
import { expect, onTestFinished } from "vitest";
import { cleanEnv, git, scratch, writeFiles } from "../support/scratch.ts";
import { bareRemote, noise } from "./machines.ts";

export const PASSWORD = noise(42, 16);
const NOBODY = 65534;

export interface Server {
  url: string;
  repository: string;
  env?: Record<string, string>;
}

function program(name: string) {
  const folders = [...(process.env.PATH ?? "").split(delimiter), "/usr/sbin"];
  const path = folders.map((folder) => join(folder, name)).find(existsSync);
  if (!path) throw new Error(`${name} is not on PATH`);
  return path;
}

async function freePort() {
  const server = createTcpServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

async function daemon(path: string, args: string[], port: number, options: SpawnOptions = {}) {
  const child = spawn(path, args, { ...options, stdio: "ignore" });
  const ended = once(child, "exit");
  onTestFinished(async () => void (child.kill("SIGKILL") && (await ended)));
  const listens = () => {
    const socket = connect(port, "127.0.0.1");
    return once(socket, "connect").then(
      () => !!socket.destroy(),
      () => false,
    );
  };
  await expect.poll(listens, { timeout: 120_000, interval: 200 }).toBe(true);
}

export async function barePath(): Promise<Server> {
  const repository = bareRemote();
  return { url: repository, repository };
}

/** The password is in the address. */
export async function httpBackend(): Promise<Server> {
  const repository = bareRemote();
  const server = createServer(async (request, response) => {
    if (request.headers.authorization !== `Basic ${btoa(`me:${PASSWORD}`)}`) {
      return response.writeHead(401, { "WWW-Authenticate": 'Basic realm="git"' }).end();
    }
    const [path, query = ""] = request.url!.split("?");
    const env = {
      ...cleanEnv,
      GIT_PROJECT_ROOT: dirname(repository),
      GIT_HTTP_EXPORT_ALL: "1",
      REMOTE_USER: "me",
      PATH_INFO: path,
      QUERY_STRING: query,
      REQUEST_METHOD: request.method,
      CONTENT_TYPE: request.headers["content-type"],
      HTTP_CONTENT_ENCODING: request.headers["content-encoding"],
      GIT_PROTOCOL: request.headers["git-protocol"] as string | undefined,
    };
    const backend = spawn("git", ["http-backend"], { env });
    request.pipe(backend.stdin.on("error", () => {}));
    const output = await buffer(backend.stdout);
    const end = output.indexOf("\r\n\r\n");
    const lines = output.toString("latin1", 0, end).split("\r\n");
    const { Status = "200", ...headers } = Object.fromEntries(lines.map((line) => line.split(": ")));
    response.writeHead(Number.parseInt(Status, 10), headers).end(output.subarray(end + 4));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { url: `http://me:${PASSWORD}@127.0.0.1:${(server.address() as AddressInfo).port}/sessions.git`, repository };
}

export async function sshd(): Promise<Server> {
  const [folder, repository, port] = [scratch(), bareRemote(), await freePort()];
  for (const key of ["host", "user"])
    execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", join(folder, key)]);
  const settings = [
    `ListenAddress 127.0.0.1:${port}`,
    `HostKey ${folder}/host`,
    `AuthorizedKeysFile ${folder}/user.pub`,
    "PidFile none",
    "StrictModes no",
    "UsePAM no",
  ];
  writeFiles(folder, { config: `${settings.join("\n")}\n` });
  // As root, sshd confines its unprivileged half to this folder.
  if (process.getuid?.() === 0) mkdirSync("/run/sshd", { recursive: true });
  await daemon(program("sshd"), ["-D", "-f", join(folder, "config")], port);
  const options = `-o IdentitiesOnly=yes -o StrictHostKeyChecking=accept-new -o UserKnownHostsFile=${folder}/known`;
  return {
    url: `ssh://${userInfo().username}@127.0.0.1:${port}${repository}`,
    repository,
    env: { GIT_SSH_COMMAND: `ssh -F /dev/null ${options} -o LogLevel=ERROR -i ${folder}/user` },
  };
}

/** The password comes from a credential helper. */
export async function gitea(): Promise<Server> {
  const [folder, port] = [scratch(), await freePort()];
  const site = `http://127.0.0.1:${port}`;
  const sections = {
    server: [`HTTP_ADDR=127.0.0.1`, `HTTP_PORT=${port}`, `ROOT_URL=${site}/`, "DISABLE_SSH=true", "OFFLINE_MODE=true"],
    database: ["DB_TYPE=sqlite3", `PATH=${folder}/gitea.db`],
    repository: [`ROOT=${folder}/repositories`],
    security: ["INSTALL_LOCK=true"],
    "cron.update_checker": ["ENABLED=false"],
  };
  const text = Object.entries(sections).map(([name, lines]) => `[${name}]\n${lines.join("\n")}\n`);
  writeFiles(folder, { "app.ini": text.join("") });
  // Gitea refuses to run as root.
  const owner = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
  if (owner) for (const path of [folder, join(folder, "app.ini")]) chownSync(path, NOBODY, NOBODY);
  const options = {
    ...owner,
    cwd: folder,
    env: { PATH: process.env.PATH, HOME: folder, USER: "nobody", GITEA_WORK_DIR: folder },
  };
  const config = ["--config", join(folder, "app.ini")];
  const account = [
    "--username",
    "me",
    "--password",
    PASSWORD,
    "--email",
    "me@example.invalid",
    "--must-change-password=false",
  ];
  for (const args of [["migrate"], ["admin", "user", "create", ...account]]) {
    execFileSync(program("gitea"), [...args, ...config], options);
  }
  await daemon(program("gitea"), ["web", ...config], port, options);
  const created = await fetch(`${site}/api/v1/user/repos`, {
    method: "POST",
    headers: { authorization: `Basic ${btoa(`me:${PASSWORD}`)}`, "content-type": "application/json" },
    body: JSON.stringify({ name: "sessions" }),
  });
  expect(created.status).toBe(201);
  const own = scratch({ credentials: `http://me:${PASSWORD}@127.0.0.1:${port}\n` });
  git(own, "config", "--file", "config", "credential.helper", `store --file=${own}/credentials`);
  return {
    url: `${site}/me/sessions.git`,
    repository: join(folder, "repositories/me/sessions.git"),
    env: { GIT_CONFIG_GLOBAL: join(own, "config") },
  };
}
