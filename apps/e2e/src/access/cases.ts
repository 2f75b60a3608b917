import { THREAD_MODES } from '#contracts';

/** Nothing that the operation takes can name what is one agent's. It is still tried, and searched for leaks. */
const COMMON = () => [];

const each = (names, aim) => Object.fromEntries(names.split(/\s+/).map((name) => [name, aim]));

function threadCalls({ thread, message_id }) {
  const given = { thread, message_id, subject: 's', member: 'cy', timeout_secs: 0 };
  // In an order in which the creator could make them all.
  const last = ['archive', 'unarchive', 'leave'];
  const modes = [...Object.keys(THREAD_MODES).filter((mode) => !last.includes(mode)), ...last];
  return modes.flatMap((mode) => {
    const { needs, takes } = THREAD_MODES[mode];
    const aim = ['thread', 'message_id', 'timeout_secs'].filter((name) => takes.includes(name));
    const names = [...needs, ...(mode === 'ack' ? ['message_id'] : aim)];
    return names.length > 0 ? { mode, ...Object.fromEntries(names.map((name) => [name, given[name]])) } : [];
  });
}

/** What an admin may do to any agent's things. */
export const ADMINS_MAY = ['lock_break', 'trail_remove'];

/**
 * For each operation, the calls that aim it at what is one agent's alone, from its sample and that agent's things.
 * A new operation must be listed here.
 */
export const PRIVATE_CALLS = {
  ...each(
    'mem_read mem_update mem_related mem_ack mem_retire mem_remove mem_revert mem_history mem_erase',
    (sample, { id }) => [{ ...sample, id }],
  ),
  ...each(
    'mem_search mem_add mem_batch_add mem_list mem_stats mem_digest mem_import mem_export',
    (sample, { namespace }) => [{ ...sample, namespace }],
  ),
  erase: (_, { draft, message_id, session_id }) => [draft, message_id, session_id].map((id) => ({ id })),
  mem_session_events: (_, { session_id }) => [{ session_id }],
  mem_agent_share: (_, { draft }) => [{ chunk_id: draft }],
  contradiction_dismiss: (_, { pair }) => [pair],
  ...each(
    `lock_watch lock_rebase lock_renew lock_release lock_break trail_remove
     perspective_routes perspective_follow perspective_back perspective_branch perspective_close`,
    (sample) => [sample],
  ),
  agents: (_, things) => threadCalls(things),

  // Whoever is given a perspective's id may compare it.
  perspective_compare: COMMON,
  ...each(
    `mem_stale mem_check mem_template mem_kinds mem_uses mem_who mem_reindex mem_agent_search mem_agent_register
     mem_agent_list mem_session_start mem_session_end mem_session_list
     proposal_list proposal_read proposal_accept proposal_reject contradiction_list
     brief hints activate impact code_read learn warmup drift
     lock_create lock_diff lock_list perspective_start perspective_list
     trail_save trail_resume trail_read trail_merge trail_list
     log_decision add_node add_edge add_chain update_node show_node get_ancestors get_descendants query_nodes
     get_graph find_orphans check_activity delete_edge delete_node graph_import graph_export
     threads_reindex vectors_reindex librarian_run librarian_status job_list job_retry
     ingest ingest_plan ingest_upload ingest_commit project_add project_list project_pull view_list
     repository_find repository_bind view_survey view_settle lock_keep agent_check_in
     health events_list workspace_create workspace_rekey workspace_settings workspace_configure 
     key_create key_list key_revoke`,
    COMMON,
  ),
};
