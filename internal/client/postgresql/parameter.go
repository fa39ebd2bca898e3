package postgresql

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var (
	parameterName = regexp.MustCompile(`^[\pL_][\pL\pN_$]*(\.[\pL_][\pL\pN_$]*)*$`)
	listElement   = regexp.MustCompile(`"(?:[^"]|"")*"|[^,\s](?:[^,]*[^,\s])?`)

	// The server quotes each element of these lists itself, so one literal would become one element.
	// It reads an empty literal as an element too, and cannot start with a library or a directory of no name.
	nameLists = []string{"search_path", "temp_tablespaces"}
	fileLists = []string{
		"local_preload_libraries", "oauth_validator_libraries", "session_preload_libraries",
		"shared_preload_libraries", "unix_socket_directories",
	}
)

// ValidateParameterName refuses what cannot be the name of a configuration parameter.
func ValidateParameterName(name string) error {
	if !parameterName.MatchString(name) {
		return fmt.Errorf("%q is not a parameter's name, such as work_mem or myapp.tenant", name)
	}
	for part := range strings.SplitSeq(name, ".") {
		if err := ValidateName(part); err != nil {
			return err
		}
	}
	return nil
}

// ValidateParameterValue refuses a value that the server would accept and then choke on.
func ValidateParameterValue(name, value string) error {
	if slices.Contains(fileLists, strings.ToLower(name)) && slices.Contains(ParameterElements(name, value), "") {
		return fmt.Errorf("SQL cannot set %s to an empty list: the server would look for a file with no name", name)
	}
	return nil
}

// assignment is what follows SET.
func assignment(name, value string) string {
	return quoteIdentifier(strings.ToLower(name)) + " TO " + quoteLiterals(ParameterElements(name, value))
}

// ParameterElements splits the value of a list parameter. Any other value is its own one element.
// Two values with the same elements are stored alike.
func ParameterElements(name, value string) []string {
	if !slices.Contains(slices.Concat(nameLists, fileLists), strings.ToLower(name)) {
		return []string{value}
	}
	elements := listElement.FindAllString(value, -1)
	for i, element := range elements {
		if len(element) > 1 && strings.HasPrefix(element, `"`) && strings.HasSuffix(element, `"`) {
			elements[i] = strings.ReplaceAll(element[1:len(element)-1], `""`, `"`)
		}
	}
	if len(elements) == 0 {
		return []string{""}
	}
	return elements
}
