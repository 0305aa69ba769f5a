GOOSE_MODEL: m
extensions:
  developer: {type: builtin, name: developer, enabled: true}
  notes: {type: stdio, name: notes, description: "", enabled: true, cmd: notes-mcp, args: ["--ro", "$OTHER"], envs: {}, env_keys: [KEY], timeout: 300}
  api:
    type: streamable_http
    name: api
    enabled: false
    uri: https://api.example.com/${TEAM}/mcp
    envs: {TEAM: blue}
    env_keys: [TOKEN]
    headers: {Authorization: "Bearer $TOKEN"}
    timeout: 60
