package postgresql

import (
	"cmp"
	"context"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// The server stores a setting as it was typed, so reading it back cannot show that it is rounded or ignored.

// checkHonoured refuses a parameter that the server lacks, and a value that it would round or override.
func (c *Client) checkHonoured(ctx context.Context, setting Setting) error {
	type facts struct {
		Known                 bool
		Unit, Kind, SetUpFrom string
	}
	name := strings.ToLower(setting.Name)
	found, err := one(ctx, c, "", describe("parameter", name), pgx.RowToStructByPos[facts], `
		SELECT current_setting($1::text, true) IS NOT NULL, coalesce(unit, ''), coalesce(vartype, ''), coalesce(source, '')
		FROM (SELECT) AS one LEFT JOIN pg_settings ON lower(name) = $1::text`, name)
	switch {
	case hasCode(err, codeInsufficientPrivilege):
		return nil // It exists, and only a superuser may look at it.
	case err != nil:
		return err
	case !found.Known && !strings.Contains(name, "."):
		return client.Errorf(client.ErrUnsupported, "%s has no parameter %s", c.known().product, name).
			WithRemedy("Correct its name, or leave it out until the server is upgraded.")
	case setting.IsSystem() && found.SetUpFrom == "command line":
		return client.Errorf(nil, "the server's command line sets %s, and wins over ALTER SYSTEM", name).
			WithRemedy("Change it there, or take it off the command line and restart the server.")
	case found.Kind == "integer":
		return checkWholeUnits(name, setting.Value, found.Unit)
	}
	return nil
}

var (
	quantity  = regexp.MustCompile(`^\s*([-+]?[\d.]*)\s*([a-zA-Z]*)\s*$`)
	sizeUnits = map[string]float64{"B": 1, "kB": 1 << 10, "MB": 1 << 20, "GB": 1 << 30, "TB": 1 << 40}
)

// checkWholeUnits refuses a time that the server would round, and a size that it would round to zero, which
// usually turns a limit off. unit is the parameter's own, such as "ms" or "8kB".
func checkWholeUnits(name, value, unit string) error {
	parts := quantity.FindStringSubmatch(value)
	if parts == nil || unit == "" {
		return nil
	}
	count, err := strconv.ParseFloat(parts[1], 64)
	if parts[2] != "" {
		count *= magnitude(parts[2]) / magnitude(unit)
	}
	const imprecision = 1e-6
	_, isTime := timeUnits[unit]
	if rounded := math.RoundToEven(count); err == nil && math.Abs(count-rounded) > imprecision && (isTime || rounded == 0) {
		return client.Errorf(nil, "%s counts in units of %s, so the server would round %s to %.0f of them",
			name, unit, value, rounded).
			WithRemedy("Declare a whole number of them.")
	}
	return nil
}

// magnitude returns a unit's nanoseconds or bytes, and NaN for what is no unit.
func magnitude(unit string) float64 {
	if length, ok := timeUnits[unit]; ok {
		return float64(length)
	}
	base := strings.TrimLeft(unit, "0123456789")
	multiple, err := strconv.ParseFloat(cmp.Or(strings.TrimSuffix(unit, base), "1"), 64)
	if err != nil || sizeUnits[base] == 0 {
		return math.NaN()
	}
	return multiple * sizeUnits[base]
}

// checkNamedObjects refuses a role or a tablespace that does not exist. The server accepts it with a notice,
// and each session then ignores it.
func (c *Client) checkNamedObjects(ctx context.Context, setting Setting) error {
	var kind, existing string
	switch strings.ToLower(setting.Name) {
	case "default_tablespace", "temp_tablespaces":
		kind, existing = "tablespace", "SELECT spcname FROM pg_tablespace UNION VALUES (''::name)"
	case settingRole:
		kind, existing = "role", "SELECT rolname FROM pg_roles UNION VALUES ('none'::name)"
	default:
		return nil
	}
	missing, err := client.Collect(list(ctx, c, "", pgx.RowTo[string],
		"SELECT unnest($1::name[]) EXCEPT ("+existing+")", ParameterElements(setting.Name, setting.Value)))
	if len(missing) > 0 {
		return client.Errorf(nil, "%s does not exist, so sessions would ignore %s", describe(kind, missing[0]), setting.Name).
			WithRemedy("Create it first, or correct its name.")
	}
	return err
}
