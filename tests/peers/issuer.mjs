// oidc-provider on loopback, for tests only: it accepts any password. It prints its address.
// node issuer.mjs PORT KEYS_JSON, where the first key signs and all are published.
import { createServer } from "node:http";
import Provider from "oidc-provider";

const [port, keys] = process.argv.slice(2);
const scope = "notes:read notes:write notes:export";
const robot = (client_id) => ({
  client_id,
  client_secret: "secret",
  grant_types: ["client_credentials"],
  response_types: [],
  redirect_uris: [],
});

const server = createServer().listen(Number(port), "127.0.0.1", () => {
  const url = `http://127.0.0.1:${server.address().port}`;
  const provider = new Provider(url, {
    jwks: { keys: JSON.parse(keys) },
    scopes: ["openid", "offline_access", ...scope.split(" ")],
    clients: [robot("robot"), robot("mayfly")],
    ttl: { ClientCredentials: (ctx, token, client) => (client.clientId === "mayfly" ? 1 : 600) },
    features: {
      clientCredentials: { enabled: true },
      registration: { enabled: true },
      resourceIndicators: {
        enabled: true,
        useGrantedResource: () => true,
        getResourceServerInfo: (ctx, audience) => ({ scope, audience, accessTokenFormat: "jwt" }),
      },
    },
  });
  server.on("request", provider.callback());
  console.log(url);
});
