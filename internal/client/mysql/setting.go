package mysql

import (
	"context"
	"database/sql"
	"math/big"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// shownLength is where the tables of variables cut a value.
const shownLength = 1024

// Setting is a global system variable.
type Setting struct {
	// Name is in lower case.
	Name string
	// Value is the one in force.
	Value string
	// Persisted is set if the server will have this value after a restart too.
	Persisted bool
}

// ListSettings lists the variables that were set with SQL: on MySQL those that are
// persisted, and on MariaDB those that were set since it started.
func (c *Client) ListSettings(ctx context.Context) client.Listing[Setting] {
	condition := "persisted.VARIABLE_NAME IS NOT NULL"
	if c.Server().MariaDB {
		condition = "GLOBAL_VALUE_ORIGIN = 'SQL'"
	}
	return c.settings(ctx, condition)
}

// FindSetting returns a variable, whether or not it was ever set.
func (c *Client) FindSetting(ctx context.Context, name string) (Setting, error) {
	return client.First(c.settings(ctx, "live.VARIABLE_NAME = "+literal(name)), "the global variable "+name)
}

func (c *Client) settings(ctx context.Context, condition string) client.Listing[Setting] {
	statement := `SELECT live.VARIABLE_NAME, COALESCE(live.VARIABLE_VALUE, ''), persisted.VARIABLE_VALUE
		FROM performance_schema.global_variables AS live
		LEFT JOIN performance_schema.persisted_variables AS persisted ON persisted.VARIABLE_NAME = live.VARIABLE_NAME WHERE `
	if c.Server().MariaDB {
		statement = "SELECT VARIABLE_NAME, COALESCE(GLOBAL_VALUE, ''), NULL " +
			"FROM information_schema.SYSTEM_VARIABLES AS live WHERE VARIABLE_SCOPE <> 'SESSION ONLY' AND "
	}
	return client.Fetch(func() ([]Setting, error) {
		settings, err := client.Collect(query(ctx, c, statement+condition, func(rows *sql.Rows) (setting Setting, err error) {
			var persisted sql.NullString
			err = rows.Scan(&setting.Name, &setting.Value, &persisted)
			setting.Name = strings.ToLower(setting.Name)
			setting.Persisted = persisted.Valid && sameSetting(persisted.String, setting.Value)
			return setting, err
		}))
		for i, setting := range settings {
			if err == nil && utf8.RuneCountInString(setting.Value) >= shownLength {
				settings[i].Value, err = queryValue[string](ctx, c, "SELECT @@global."+quoteVariable(setting.Name))
			}
		}
		return settings, err
	})
}

// SetSetting sets a variable, for good where the server can, and returns what it was before.
func (c *Client) SetSetting(ctx context.Context, name, value string) (Setting, error) {
	scope := "PERSIST"
	if c.Server().MariaDB {
		scope = "GLOBAL"
	}
	return c.setVariable(ctx, scope, name, value)
}

// ResetSetting makes a variable what it was, or with nil gives it its compiled default and stops persisting it.
func (c *Client) ResetSetting(ctx context.Context, name string, original *Setting) (err error) {
	switch {
	case original == nil:
		err = c.exec(ctx, "SET GLOBAL "+quoteVariable(name)+" = DEFAULT")
	case original.Persisted:
		_, err = c.SetSetting(ctx, name, original.Value)
		return err
	default:
		_, err = c.setVariable(ctx, "GLOBAL", name, original.Value)
	}
	if err != nil || c.Server().MariaDB {
		return err
	}
	return c.exec(ctx, "RESET PERSIST IF EXISTS "+identifier(name))
}

func (c *Client) setVariable(ctx context.Context, scope, name, value string) (Setting, error) {
	before, err := c.FindSetting(ctx, name)
	if err != nil {
		return before, err
	}
	if err := c.CheckSetting(ctx, before.Name, value); err != nil {
		return before, err
	}
	// Numbers must be bare and strings quoted, and only MariaDB tells a variable's type.
	assignment := "SET " + scope + " " + quoteVariable(name) + " = "
	switch number, ok := settingNumber(value); {
	case strings.EqualFold(value, "ON") || strings.EqualFold(value, "OFF"):
		// These are also members of enumerations, where their numbers mean other members.
	case ok:
		if err := c.exec(ctx, assignment+number); !hasCode(err, codeWrongType) {
			return before, err
		}
	}
	return before, c.exec(ctx, assignment+literal(value))
}

func (c *Client) checkEncrypted(ctx context.Context) error {
	cipher, err := client.First(query(ctx, c, "SHOW SESSION STATUS LIKE 'Ssl_cipher'", scanSetting), "the connection's cipher")
	if err == nil && cipher.Value == "" {
		return client.Lockout("require_secure_transport would lock the provider out, because it connects without TLS").
			WithRemedy("Add a tls block to the provider's mysql block first.")
	}
	return err
}

// scanSetting reads a row of SHOW VARIABLES or SHOW STATUS.
func scanSetting(rows *sql.Rows) (setting Setting, err error) {
	err = rows.Scan(&setting.Name, &setting.Value)
	return setting, err
}

// CompiledDefault returns what ResetSetting makes of a variable with no original. It knows
// only the variables whose default can delete binary logs or widen access.
func (s *Server) CompiledDefault(name string) (value string, known bool) {
	switch {
	case name == expireSeconds && !s.MariaDB:
		return "2592000", true
	case name == autoPurge, name == replicasNeeded:
		return "1", true
	case name == PartialRevokes:
		return "OFF", true
	}
	return "", false
}

// quoteVariable quotes a name, which may start with that of its component.
func quoteVariable(name string) string {
	if component, variable, ok := strings.Cut(name, "."); ok {
		return identifier(component) + "." + identifier(variable)
	}
	return identifier(name)
}

// CanonicalSetting returns the normalized form of a number, a size or a truth value, and other text as it is.
func CanonicalSetting(value string) string {
	if number, ok := settingNumber(value); ok {
		return number
	}
	return value
}

func sameSetting(a, b string) bool {
	return CanonicalSetting(a) == CanonicalSetting(b)
}

var settingSyntax = regexp.MustCompile(`^(-?\d+(?:\.\d+)?)([KMGT]?)$`)

// settingNumber returns the plain number that a value stands for in an option file.
func settingNumber(value string) (string, bool) {
	switch value = strings.ToUpper(value); value {
	case "ON", "TRUE":
		return "1", true
	case "OFF", "FALSE":
		return "0", true
	}
	parts := settingSyntax.FindStringSubmatch(value)
	if parts == nil {
		return "", false
	}
	number, _ := new(big.Rat).SetString(parts[1])
	if parts[2] != "" {
		number.Mul(number, big.NewRat(1<<(10*(1+strings.Index("KMGT", parts[2]))), 1))
	}
	digits, _ := number.FloatPrec()
	return number.FloatString(digits), true
}
