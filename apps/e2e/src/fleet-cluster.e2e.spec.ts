import { defaultFleet } from './fleet/fleet.js';

defaultFleet('cluster');
