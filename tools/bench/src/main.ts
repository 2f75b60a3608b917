import { availableParallelism, cpus, loadavg } from 'node:os';
import { Command, Option } from 'commander';
import { benchRetrieval } from './retrieval.js';
import { benchWrites } from './writes.js';

const program = new Command('bench').hook('preAction', () => {
  console.log(
    `${availableParallelism()} cores, ${cpus()[0]?.model}, Node ${process.version}, load ${loadavg()[0]?.toFixed(1)}\n`,
  );
});

program
  .command('retrieval')
  .description('Search quality on LoCoMo and SciFact, through MCP, with the default model.')
  .requiredOption('--data <folder>', 'holds locomo/ and scifact/, each with corpus.jsonl and queries.jsonl')
  .addOption(new Option('--topology <name>').choices(['solo', 'cluster']).default('solo'))
  .action(benchRetrieval);

program
  .command('writes')
  .description('32 MCP writers on the cluster, beside a bare SDK server that does one insert over NATS.')
  .addOption(new Option('--embeddings <setting...>').choices(['none', 'local']).default(['none', 'local']))
  .action(benchWrites);

// Exiting, unlike dying of the signal, stops the servers that were started.
process.on('SIGINT', () => process.exit(130)).on('SIGTERM', () => process.exit(143));
await program.parseAsync();
