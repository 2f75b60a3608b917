import type { Command } from 'commander';
import { intentOf } from '../bridge/intent.js';
import { connectFor, leaseOfShell, noteSessionInShell } from '../connection.js';

export function addCallCommand(program: Command): void {
  program
    .command('call')
    .description('Call any operation and print its result as JSON. `mind call help` lists them.')
    .argument('<operation>')
    .argument('[arguments]', 'a JSON object', '{}')
    .action(async (action: string, params: string) => {
      const { operation } = intentOf('mem_do', { action, params });
      const lease = leaseOfShell();
      const client = connectFor(operation?.role ?? 'admin', undefined, lease);
      const answer = await client.callUnchecked('mem_do', { action, params });
      noteSessionInShell(lease, operation, answer);
      console.log(JSON.stringify(answer, null, 2));
    });
}
