package syntax

import "fmt"

func explainYAML(_ []byte, first int, err error) error {
	line := 1
	_, _ = fmt.Sscanf(err.Error(), "yaml: line %d:", &line)
	return &Error{first + line - 1, "it is not valid YAML"}
}
