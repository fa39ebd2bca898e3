package mysql

import (
	"context"
	"database/sql"
	"errors"
	"math/big"
	"regexp"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// pluginVariable matches the variables of components, and of the plugins that come with the servers.
var pluginVariable = regexp.MustCompile(`\.|^(audit_log|authentication|clone|connection_control|` +
	`cracklib_password_check|group_replication|keyring|mysql_firewall|password_reuse_check|rpl_semi_sync|` +
	`server_audit|simple_password_check|validate_password)_`)

// CheckSettable refuses a variable that the server lacks, and a number outside its range.
// It lets a plugin's variable pass, since the same run may yet install that.
func (c *Client) CheckSettable(ctx context.Context, name, value string) error {
	current, err := c.FindSetting(ctx, name)
	switch {
	case errors.Is(err, client.ErrNotFound) && !pluginVariable.MatchString(name):
		return client.Errorf(client.ErrUnsupported, "this server, %s, has no global variable %s", c.Server().Product, name).
			WithRemedy("SHOW GLOBAL VARIABLES lists those that it has. If a plugin brings it, install that in an earlier apply.")
	case err != nil:
		return client.IgnoreNotFound(err)
	}
	return c.checkRange(ctx, current, value)
}

// checkRange refuses a number that the server would raise or lower to a limit, with no more than a warning.
func (c *Client) checkRange(ctx context.Context, current Setting, value string) error {
	wanted, held := settingRat(value), settingRat(current.Value)
	// MySQL shows the limits of a fraction as the bits of a double.
	if wanted == nil || held == nil || isSwitch(current.Value) ||
		!c.Server().MariaDB && strings.Contains(current.Value, ".") {
		return nil
	}
	source := "MIN_VALUE, MAX_VALUE FROM performance_schema.variables_info"
	if c.Server().MariaDB {
		source = "NUMERIC_MIN_VALUE, NUMERIC_MAX_VALUE FROM information_schema.SYSTEM_VARIABLES"
	}
	statement := "SELECT " + source + " WHERE VARIABLE_NAME = " + literal(current.Name)
	limits, err := client.First(query(ctx, c, statement, func(rows *sql.Rows) (limits [2]sql.NullString, err error) {
		err = rows.Scan(&limits[0], &limits[1])
		return limits, err
	}), "the range")
	if client.IsTransient(err) {
		return err
	}
	// Without a range that makes sense, the read after the write decides. MySQL shows a negative limit as unsigned.
	least, most := settingRat(limits[0].String), settingRat(limits[1].String)
	within := func(number *big.Rat) bool { return least.Cmp(number) <= 0 && number.Cmp(most) <= 0 }
	if least == nil || most == nil || most.Sign() == 0 || !within(held) || within(wanted) {
		return nil
	}
	return client.Errorf(nil, "%s must be from %s to %s on this server, and %s is not",
		current.Name, limits[0].String, limits[1].String, value)
}

// keeps reports whether what the server shows can be its form of a value: a number may be rounded
// to six decimals, or to a block whose size is a power of two. Only the server can compare text.
func keeps(value, shown string) bool {
	wanted, kept := settingRat(value), settingRat(shown)
	if wanted == nil || kept == nil {
		return true
	}
	difference := new(big.Rat).Sub(wanted, kept)
	switch difference.Abs(difference); {
	case difference.Cmp(big.NewRat(1, 1e6)) < 0:
		return true
	case isSwitch(shown):
		return wanted.Cmp(big.NewRat(1, 1)) > 0 // The number of an enumeration's member.
	case strings.Contains(shown, ".") || kept.Sign() <= 0:
		return false
	}
	block := new(big.Int).Lsh(big.NewInt(1), kept.Num().TrailingZeroBits())
	return difference.Cmp(new(big.Rat).SetInt(block)) < 0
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

func isSwitch(value string) bool {
	return strings.EqualFold(value, "ON") || strings.EqualFold(value, "OFF")
}

// settingNumber returns the plain number that a value stands for in an option file.
func settingNumber(value string) (string, bool) {
	number := settingRat(value)
	if number == nil {
		return "", false
	}
	digits, _ := number.FloatPrec()
	return number.FloatString(digits), true
}

var settingSyntax = regexp.MustCompile(`^(-?\d+(?:\.\d+)?)([KMGT]?)$`)

// settingRat is settingNumber for arithmetic. It is nil for text.
func settingRat(value string) *big.Rat {
	switch value = strings.ToUpper(value); value {
	case "ON", "TRUE":
		return big.NewRat(1, 1)
	case "OFF", "FALSE":
		return new(big.Rat)
	}
	parts := settingSyntax.FindStringSubmatch(value)
	if parts == nil {
		return nil
	}
	number, _ := new(big.Rat).SetString(parts[1])
	if parts[2] != "" {
		number.Mul(number, big.NewRat(1<<(10*(1+strings.Index("KMGT", parts[2]))), 1))
	}
	return number
}
