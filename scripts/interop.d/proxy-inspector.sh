# the MCP Inspector lists and calls through the proxy, in both protocol eras

need_npm "$inspector_package"
start_everything streamableHttp
exits 0 mcpknock add everything "$origin/mcp"

for era in legacy modern; do
	ask=(inspect everything --protocol-era "$era" --method)
	exits 0 "${ask[@]}" tools/list
	json 'it.tools.some(tool => tool.name == "get-sum")'
	exits 0 "${ask[@]}" tools/call --tool-name echo --tool-arg "message=héllo 世界 $era"
	json "it.content[0].text == 'Echo: héllo 世界 $era'"
	exits 0 "${ask[@]}" tools/call --tool-name get-structured-content --tool-arg location=Chicago
	json 'typeof it.structuredContent.temperature == "number"'
	exits 0 "${ask[@]}" resources/list
	json 'it.resources.length > 0'
	exits 0 "${ask[@]}" resources/read --uri demo://resource/dynamic/text/1
	json 'it.contents[0].text.includes("Resource 1")'
	exits 0 "${ask[@]}" prompts/get --prompt-name args-prompt --prompt-args city=Oslo
	json 'it.messages[0].content.text.includes("Oslo")'
done

exits 0 mcpknock log everything
says get-structured-content
says inspector

# With the server down the tools are still listed, and a call says what is wrong.
stop_last
for era in legacy modern; do
	exits 0 inspect everything --protocol-era "$era" --method tools/list
	json 'it.tools.some(tool => tool.name == "get-sum")'
	exits 5 inspect everything --protocol-era "$era" --method tools/call --tool-name echo --tool-arg message=down
	json 'it.isError && it.content[0].text.includes("refused")'
done
