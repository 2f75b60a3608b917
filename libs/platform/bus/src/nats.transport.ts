import type { NatsConnection, Subscription } from '@nats-io/transport-node';
import { ClientNats, ServerNats } from '@nestjs/microservices';
import { deadline } from './deadline.js';
import { DRAIN_MS, type Transport } from './transport.js';

const FLUSH_MS = 2_000;

/** Nest's server unsubscribes and closes, which drops calls already on their way and replies not yet written. */
class DrainingNatsServer extends ServerNats {
  private connection?: NatsConnection;
  private readonly listening: Subscription[] = [];

  override bindEvents(connection: NatsConnection): void {
    this.connection = connection;
    const subscribe: NatsConnection['subscribe'] = (subject, options) => {
      const subscription = connection.subscribe(subject, options);
      this.listening.push(subscription);
      return subscription;
    };
    super.bindEvents({ subscribe });
  }

  override async close(): Promise<void> {
    const { connection } = this;
    this.connection = undefined;
    if (connection) {
      await this.whileReachable(Promise.all(this.listening.map((subscription) => subscription.drain())));
      await this.waitForHandlersInFlight(DRAIN_MS);
      // Nest sends a reply on the tick after its handler ends.
      await new Promise(setImmediate);
      await this.whileReachable(connection.flush());
    }
    await super.close();
  }

  private async whileReachable(roundTrip: Promise<unknown>): Promise<void> {
    await deadline(roundTrip, FLUSH_MS, () => new Error('no answer')).catch(() => {
      this.logger.warn('NATS is unreachable, so the connection closes without draining');
    });
  }
}

export function natsTransport(urls: string[]): Transport {
  // The client library ignores credentials in a URL.
  const { username, password, protocol } = new URL(urls[0] ?? '');
  const [user, pass] = [decodeURIComponent(username), decodeURIComponent(password)];
  const options = {
    servers: urls.map((url) => new URL(url).host),
    ...(pass ? { user, pass } : user ? { token: user } : {}),
    ...(protocol === 'tls:' ? { tls: {} } : {}),
    maxReconnectAttempts: -1,
    reconnectTimeWait: 250,
    // The default of two minutes would leave a dead connection unnoticed for four.
    pingInterval: 10_000,
  };
  return { client: new ClientNats(options), server: new DrainingNatsServer(options) };
}
