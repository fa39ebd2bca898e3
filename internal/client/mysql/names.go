package mysql

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The longest names, in characters.
const (
	longestMySQLAccountName = 32
	longestAccountName      = 128
	longestObjectName       = 64
)

// ValidateAccountName checks the name of a user or a role.
func ValidateAccountName(name string) error {
	if strings.HasPrefix(name, " ") {
		return errors.New("it must not start with a space, which the server would drop")
	}
	return validateName(name, longestAccountName)
}

// CheckName reports a name of a user or a role that is too long for this server.
func (s *Server) CheckName(name string) error {
	if !s.MariaDB && utf8.RuneCountInString(name) > longestMySQLAccountName {
		return fmt.Errorf("MySQL allows a name %d characters", longestMySQLAccountName)
	}
	return nil
}

// ValidateObjectName checks the name of a database, a table or a routine.
func ValidateObjectName(name string) error {
	return validateName(name, longestObjectName)
}

func validateName(name string, longest int) error {
	switch {
	case name == "":
		return errors.New("it must not be empty")
	case utf8.RuneCountInString(name) > longest:
		return fmt.Errorf("it must be at most %d characters long", longest)
	case strings.HasSuffix(name, " "):
		return errors.New("it must not end in a space, which the server would drop")
	case strings.ContainsFunc(name, func(r rune) bool { return unicode.IsControl(r) || r > 0xFFFF }):
		return errors.New("it must hold no control character, and none beyond U+FFFF such as an emoji")
	}
	return nil
}

var (
	hostSyntax     = regexp.MustCompile(`^[\w.:%/~\\-]{1,255}$`)
	pluginSyntax   = regexp.MustCompile(`^[\w-]+$`)
	variableSyntax = regexp.MustCompile(`^\w+(\.\w+)?$`)
)

// ValidateHost checks the host of an account.
func ValidateHost(host string) error {
	if !hostSyntax.MatchString(host) {
		return errors.New(
			`it must be a host name, an address, a network such as "10.0.0.0/255.0.0.0", or a pattern such as "10.%" or "%"`,
		)
	}
	return nil
}

// ValidatePlugin checks the name of an authentication plugin. MySQL ignores accents and trailing spaces
// in one, so TakesPassword would miss such a name, and the empty password would open the user.
func ValidatePlugin(name string) error {
	if !pluginSyntax.MatchString(name) {
		return errors.New(`it must be a plugin's name, with no space or accent, such as "caching_sha2_password"`)
	}
	return nil
}

// ValidateSettingName checks the name of a variable.
func ValidateSettingName(name string) error {
	if !variableSyntax.MatchString(name) {
		return errors.New(`it must be a variable's name as SQL has it, with underscores, such as "max_connections"`)
	}
	return nil
}
