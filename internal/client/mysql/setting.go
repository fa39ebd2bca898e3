package mysql

import (
	"context"
	"database/sql"
	"fmt"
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

var secretSetting = regexp.MustCompile(`_(pwd|password|auth|token|secret|(secret|access)_key)$`)

// IsSecret reports whether the value is a credential, such as that of wsrep_sst_auth.
func (s Setting) IsSecret() bool {
	return secretSetting.MatchString(s.Name) && !isSwitch(s.Value)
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
// If the server keeps another number, beyond rounding it, that is an error and the old value is put back.
func (c *Client) SetSetting(ctx context.Context, name, value string) (Setting, error) {
	before, err := c.FindSetting(ctx, name)
	if err == nil {
		err = c.checkRange(ctx, before, value)
	}
	if err == nil {
		err = c.setVariable(ctx, before, Setting{Name: before.Name, Value: value, Persisted: true})
	}
	if err != nil {
		return before, err
	}
	after, err := c.FindSetting(ctx, name)
	if err != nil || keeps(value, after.Value) {
		return before, err
	}
	if err := c.setVariable(ctx, after, before); err != nil {
		return before, fmt.Errorf("putting back %s, since the server made %s of %s: %w", before.Value, after.Value, value, err)
	}
	return before, client.Errorf(nil, "the server made %s of %s, so %s was put back", after.Value, value, before.Value).
		WithRemedy("Declare a value that it keeps. If another variable limits this one, change that first, with depends_on.")
}

// ResetSetting makes a variable what it was, or with nil gives it its compiled default and stops persisting it.
func (c *Client) ResetSetting(ctx context.Context, name string, original *Setting) error {
	if original == nil && name == PartialRevokes {
		original = &Setting{Value: "OFF"}
	}
	if original == nil {
		return c.exec(ctx, append([]string{"SET GLOBAL " + quoteVariable(name) + " = DEFAULT"}, c.unpersisting(name)...)...)
	}
	current, err := c.FindSetting(ctx, name)
	if err != nil {
		return err
	}
	return c.setVariable(ctx, current, Setting{Name: current.Name, Value: original.Value, Persisted: original.Persisted})
}

func (c *Client) setVariable(ctx context.Context, current, wanted Setting) error {
	if err := c.CheckSetting(ctx, wanted.Name, wanted.Value); err != nil {
		return err
	}
	if wanted.Name != PartialRevokes {
		return c.assign(ctx, wanted)
	}
	c.naming.Lock()
	defer c.naming.Unlock()
	// Stopping halfway would leave grants that do not work.
	ctx = context.WithoutCancel(ctx)
	return c.restatingGrants(ctx, wanted.Value, step{
		do:   func() error { return c.assign(ctx, wanted) },
		undo: func() error { return c.assign(ctx, current) },
	})
}

func (c *Client) assign(ctx context.Context, setting Setting) error {
	scope, after := "GLOBAL", c.unpersisting(setting.Name)
	if setting.Persisted && !c.Server().MariaDB {
		scope, after = "PERSIST", nil
	}
	send := func(value string) error {
		return c.exec(ctx, append([]string{"SET " + scope + " " + quoteVariable(setting.Name) + " = " + value}, after...)...)
	}
	// Numbers must be bare and strings quoted, and only MariaDB tells a variable's type.
	// ON and OFF are also members of enumerations, where their numbers mean other members.
	if number, ok := settingNumber(setting.Value); ok && !isSwitch(setting.Value) {
		if err := send(number); !hasCode(err, codeWrongType) {
			return err
		}
	}
	return send(literal(setting.Value))
}

func (c *Client) unpersisting(name string) []string {
	if c.Server().MariaDB {
		return nil
	}
	return []string{"RESET PERSIST IF EXISTS " + identifier(name)}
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
