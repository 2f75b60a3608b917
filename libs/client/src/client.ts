import type { z } from 'zod';
import {
  failureSchema,
  messageOf,
  MindError,
  type OperationName,
  type OperationNamed,
  type Restored,
  type ResultOf,
  type ToolMode,
} from '#contracts';

export type InputOf<Name extends OperationName> = z.input<OperationNamed<Name>['input']>;
export type OutputOf<Name extends OperationName> = ResultOf<OperationNamed<Name>>;

export interface ClientOptions {
  url: string;
  key: string;
  /** The `agent_id` of calls that give none. */
  agent?: string;
  /** Without an agent: the one to call as, if the key may speak as it. */
  defaultAgent?: string;
  /** Without an agent: the name that shared entries are to bear, if the key may speak as it. */
  signature?: string;
  /** For a key that may speak as any agent: the machine whose agents a short name may mean. */
  machine?: string;
  /** The project, and the view of it, for calls that name none. */
  project?: string;
  branch?: string;
  /** The calls are a program's own upkeep, and do not show that its agent is at work. */
  background?: boolean;
  /** Ends the calls that are under way, and refuses later ones. */
  signal?: AbortSignal;
}

const LONG_ROUTES = /_reindex$|\?parts=/;

/** Node's own gives up on an answer after five minutes. */
async function patientFetch(): Promise<typeof fetch> {
  const undici = await import('undici');
  const dispatcher = new undici.Agent({ headersTimeout: 0 });
  return ((url: string, sent: object) =>
    undici.fetch(url, { ...sent, dispatcher })) as unknown as typeof fetch;
}

/** Calls operations over REST. A refusal, or a server that cannot be reached, throws a {@link MindError}. */
export class MindClient {
  /** A function is asked at each request, for a program that outlives its key or its name. */
  constructor(private readonly given: ClientOptions | (() => ClientOptions)) {}

  private get options(): ClientOptions {
    return typeof this.given === 'function' ? this.given() : this.given;
  }

  /** Who calls that name no agent are from, if the client says. */
  get agent(): string | undefined {
    const { agent, defaultAgent } = this.options;
    return agent ?? defaultAgent;
  }

  get url(): string {
    return this.options.url.replace(/\/+$/, '');
  }

  get key(): string {
    return this.options.key;
  }

  get project(): string | undefined {
    return this.options.project;
  }

  call<Name extends OperationName>(name: Name, args: InputOf<Name>): Promise<OutputOf<Name>> {
    return this.callUnchecked(name, args) as Promise<OutputOf<Name>>;
  }

  /** For names and arguments that come from outside the program. The server checks them. */
  callUnchecked(name: string, args: object): Promise<unknown> {
    return this.request('POST', encodeURIComponent(name), JSON.stringify(args));
  }

  /** The MCP tools that this key is shown in a mode. */
  tools(mode: ToolMode): Promise<unknown> {
    return this.request('GET', `tools?tools=${mode}`);
  }

  /** The bytes of a backup of the workspace, as they are made. */
  async *backup(): AsyncGenerator<Uint8Array> {
    const response = await this.send('GET', 'backup');
    if (!response.ok) await this.resultOf(response);
    const body: ReadableStream<Uint8Array> | null = response.body;
    if (!body) return;
    const reader = body.getReader();
    try {
      for (;;) {
        const { value } = await reader.read().catch((error: unknown) => {
          throw new MindError('unavailable', `The backup broke off: ${messageOf(error)}.`);
        });
        if (!value) return;
        yield value;
      }
    } finally {
      // A caller that stops early, as on a full disk, would otherwise leave the server waiting to send the rest.
      await reader.cancel().catch(() => undefined);
    }
  }

  /** Takes a backup's bytes, in parts of up to 8 MiB, into a workspace that has no content yet. Its keys come back only with `keys`. */
  async restore(parts: AsyncIterable<Uint8Array>, { keys = false } = {}): Promise<Restored> {
    const route = `restores/${crypto.randomUUID()}`;
    let count = 0;
    for await (const part of parts) await this.request('PUT', `${route}/${count++}`, part);
    return this.request(
      'POST',
      `${route}?parts=${count}${keys ? '&keys=true' : ''}`,
      '{}',
    ) as Promise<Restored>;
  }

  /** A client with other defaults. */
  with(options: Partial<ClientOptions> | (() => Partial<ClientOptions>)): MindClient {
    return new MindClient(() => ({
      ...this.options,
      ...(typeof options === 'function' ? options() : options),
    }));
  }

  private async request(method: string, route: string, sent?: string | Uint8Array): Promise<unknown> {
    return this.resultOf(await this.send(method, route, sent));
  }

  private async send(method: string, route: string, sent?: string | Uint8Array): Promise<Response> {
    const { url, key, agent, defaultAgent, signature, machine, project, branch, background, signal } =
      this.options;
    const defaults = Object.entries({
      'x-mind-agent': agent,
      'x-mind-default-agent': defaultAgent,
      'x-mind-signature': signature,
      'x-mind-machine': machine,
      'x-mind-project': project,
      'x-mind-branch': branch,
      'x-mind-background': background ? '1' : undefined,
    });
    const send = LONG_ROUTES.test(route) ? await patientFetch() : fetch;
    return send(`${this.url}/v1/${route}`, {
      method,
      headers: {
        authorization: `Bearer ${key}`,
        'content-type': 'application/json',
        ...Object.fromEntries(
          defaults.flatMap(([name, value]) =>
            value ? [[name, encodeURIComponent(value.toWellFormed())]] : [],
          ),
        ),
      },
      body: sent as RequestInit['body'],
      redirect: 'error',
      signal,
    }).catch((error: unknown) => {
      throw new MindError('unavailable', `Cannot reach Fleetmind at ${url}: ${messageOf(error)}.`, {
        hint: 'Start it with `mind serve`, or set MIND_URL.',
      });
    });
  }

  private async resultOf(response: Response): Promise<unknown> {
    const body: unknown = await response.json().catch(() => undefined);
    if (response.ok && body !== undefined) return body;
    const failure = failureSchema.safeParse(body);
    if (failure.success) throw MindError.from(failure.data);
    throw new MindError(
      'unavailable',
      `${this.url} answered HTTP ${response.status}, and not as Fleetmind does.`,
    );
  }
}
