import * as activity from "@temporalio/activity";
import * as client from "@temporalio/client";
import * as worker from "@temporalio/worker";
import type { ActivitySdk, ClientSdk, WorkerSdk } from "../../../src/cluster/temporal/sdk.ts";

// The product declares the parts of the SDK that it uses. These fail to compile if the SDK differs.
activity satisfies ActivitySdk;
client satisfies ClientSdk<client.Connection>;
worker satisfies WorkerSdk<worker.NativeConnection, worker.DefaultLogger>;
