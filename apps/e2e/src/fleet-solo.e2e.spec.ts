import { defaultFleet } from './fleet/fleet.js';

defaultFleet('solo');
