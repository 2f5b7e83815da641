// An official TypeScript client, with a scripted model and person. It prints what it saw, as JSON.
// node typescript_client.mjs '{"client": "1.x" | "legacy" | "auto", "calls": [[tool, arguments]], ...}'
// The rest is either "url" and "token", or "command" (a list) for stdio.
const job = JSON.parse(process.argv[2]);
const info = { name: "peer", version: "1" };
const capabilities = { sampling: {}, elicitation: { form: {} } };

async function version1() {
  const load = (path) => import(`@modelcontextprotocol/sdk/${path}.js`);
  const { CreateMessageRequestSchema, ElicitRequestSchema } = await load("types");
  return {
    client: new (await load("client/index")).Client(info, { capabilities }),
    ...(await load("client/streamableHttp")),
    ...(await load("client/stdio")),
    sampling: CreateMessageRequestSchema,
    elicitation: ElicitRequestSchema,
  };
}

async function version2(mode) {
  const { Client, StreamableHTTPClientTransport } = await import("@modelcontextprotocol/client");
  return {
    client: new Client(info, { capabilities, versionNegotiation: { mode } }),
    StreamableHTTPClientTransport,
    ...(await import("@modelcontextprotocol/client/stdio")),
    sampling: "sampling/createMessage",
    elicitation: "elicitation/create",
  };
}

const { client, ...sdk } = await (job.client === "1.x" ? version1() : version2(job.client));
let asked;
client.setRequestHandler(sdk.sampling, async () => {
  asked.push("sample");
  return { role: "assistant", model: "scripted", content: { type: "text", text: job.summary } };
});
client.setRequestHandler(sdk.elicitation, async () => {
  asked.push("form");
  return { action: "accept", content: { title: job.title } };
});

const requestInit = { headers: { Authorization: `Bearer ${job.token}` } };
await client.connect(
  job.url
    ? new sdk.StreamableHTTPClientTransport(new URL(job.url), { requestInit })
    : new sdk.StdioClientTransport({ command: job.command[0], args: job.command.slice(1), env: process.env }),
);

await client.listTools(); // After this, the client checks each result against its schema.
const results = [];
for (const [name, args] of job.calls) {
  asked = [];
  try {
    const result = await client.callTool({ name, arguments: args });
    results.push({ asked, failed: Boolean(result.isError), text: result.content[0].text });
  } catch (error) {
    results.push({ asked, code: error.code });
  }
}
const resource = (await client.readResource({ uri: job.uri })).contents[0].text;
console.log(JSON.stringify({ era: client.getNegotiatedProtocolVersion?.(), results, resource }));
await client.close();
