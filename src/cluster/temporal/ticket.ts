/** All that Temporal is told of a job, beside its id. A worker trades `dispatch`, with the token, for the job itself. */
export interface Ticket {
  dispatch: string;
  queue: string;
  leaseMs: number;
}
