export type Published = { held: true } | { held: false; holder: string };

/** Tells agents outside the swarm which goals it is working on. */
export interface Claims {
  /** The first push wins. Throws `InfrastructureError` when the remote cannot say who that was. Safe to repeat. */
  publish(goal: string): Promise<Published>;
  /** Never throws: a claim that cannot be withdrawn now is cleared later, or lapses. */
  withdraw(goal: string): Promise<void>;
}

export const NO_CLAIMS: Claims = { publish: async () => ({ held: true }), withdraw: async () => {} };
