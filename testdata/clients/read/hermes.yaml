model: m
mcp_servers:
  notes:
    command: notes-mcp
    args: ["--ro"]
    env: {KEY: "${KEY}", PIN: 007}
  api:
    url: https://api.example.com/mcp
    command: ignored
    transport: sse
    headers: {Authorization: "Bearer ${env:TOKEN}"}
    timeout: 120
    connect_timeout: 10
    ssl_verify: ~/certs/ca.pem
    client_cert: [~/certs/me.pem, ~/certs/me.key]
  login:
    url: https://login.example.com/mcp
    auth: oauth
    ssl_verify: false
    enabled: false
