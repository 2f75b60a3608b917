import { Injectable } from '@nestjs/common';
import type { Service } from '#contracts';
import { deadline, OperationClient } from '#platform/bus';
import { Database } from '#platform/database';

const DATABASE_MS = 2_000;

export interface ReadinessReport {
  ready: boolean;
  checks: Record<string, boolean>;
}

@Injectable()
export class Readiness {
  private allHaveAnswered = false;

  constructor(
    private readonly database: Database,
    private readonly services: OperationClient,
  ) {}

  /**
   * Ready once the database and all these services answer. From then on one service is enough,
   * so that a service that is down does not take the gateways, and with them the others, out of rotation.
   */
  async check(services: readonly Service[]): Promise<ReadinessReport> {
    const [database, ...answers] = await Promise.all([
      deadline(this.database.query('SELECT 1'), DATABASE_MS, () => new Error('no answer')).then(
        () => true,
        () => false,
      ),
      ...services.map((service) => this.services.isUp(service)),
    ]);
    this.allHaveAnswered ||= answers.every(Boolean);
    return {
      ready: database && this.allHaveAnswered && answers.some(Boolean),
      checks: { database, ...Object.fromEntries(services.map((service, i) => [service, answers[i]])) },
    };
  }
}
