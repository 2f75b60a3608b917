const DIGEST = '0123456789ab';
const NAME = { whole: DIGEST, stem: DIGEST };
const REPOSITORY = {
  remotes: [],
  folder: NAME,
  former_name: NAME,
  tips: [],
  commits: [],
  machine: DIGEST,
  clone: DIGEST,
  marks: [],
};

/** Arguments for the operations that a bridge calls by itself. */
export const FLEET_SAMPLES = {
  repository_find: { repository: REPOSITORY },
  repository_bind: { repository: REPOSITORY, names: { folder: 'shop', former: 'shop', remotes: [] } },
  view_survey: { project: 'code' },
  view_settle: { project: 'code' },
  lock_keep: { project: 'code' },
};
