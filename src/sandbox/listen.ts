import { once } from "node:events";
import type { ListenOptions, Server, Socket } from "node:net";

/** Starts a server, and returns the function that closes it with all its connections. */
export async function listen(server: Server, address: ListenOptions): Promise<() => void> {
  const sockets = new Set<Socket>();
  server.on("connection", (socket) => {
    sockets.add(socket);
    socket.once("close", () => sockets.delete(socket));
  });
  await once(server.listen(address), "listening");
  return () => {
    server.close();
    for (const socket of sockets) socket.destroy();
  };
}
