package mysql

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"math"
	"strconv"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// The settings that decide when the server deletes binary logs. No server has them all.
const (
	expireSeconds  = "binlog_expire_logs_seconds"
	expireDays     = "expire_logs_days"
	autoPurge      = "binlog_expire_logs_auto_purge"
	totalSize      = "max_binlog_total_size"
	spaceLimit     = "binlog_space_limit"
	replicasNeeded = "slave_connections_needed_for_purge"
)

const secondsPerDay = 24 * 60 * 60

// Purge is the most that a setting's new value would have the server delete of its binary logs.
type Purge struct {
	Files int
	Bytes uint64
	// ByAge is set where those files go that are old enough. No statement shows a file's age.
	ByAge bool
}

// StrictestRetention returns the value of a setting that keeps the fewest binary logs, if it affects them.
func StrictestRetention(name string) (value string, ok bool) {
	switch name {
	case expireSeconds, autoPurge, totalSize, spaceLimit:
		return "1", true
	case expireDays:
		return "0.00001", true
	case replicasNeeded:
		return "0", true
	}
	return "", false
}

// FindPurge returns what the server would delete, at once or when it next starts a log, if a setting had that value.
func (c *Client) FindPurge(ctx context.Context, name, value string) (Purge, error) {
	current, err := c.findRetention(ctx)
	if err != nil {
		return Purge{}, err
	}
	tightened := current.tightenedBy(name, settingFloat(value))
	if tightened == (logLimits{}) {
		return Purge{}, nil
	}
	sizes, err := client.Collect(query(ctx, c, "SHOW BINARY LOGS", func(rows *sql.Rows) (uint64, error) {
		row, err := scanRow(rows)
		if err != nil || row["File_size"] == nil {
			return 0, cmp.Or(err, errors.New("the server shows no size of a binary log"))
		}
		return strconv.ParseUint(*row["File_size"], 10, 64)
	}))
	if err != nil {
		return Purge{}, err
	}
	age, err := c.installationAge(ctx)
	return tightened.purge(sizes, age), err
}

// retention holds the server's values of the settings above, and of log_bin.
type retention map[string]float64

func (c *Client) findRetention(ctx context.Context) (retention, error) {
	const statement = "SHOW GLOBAL VARIABLES WHERE Variable_name IN ('log_bin', '" + expireSeconds + "', '" + expireDays +
		"', '" + autoPurge + "', '" + totalSize + "', '" + spaceLimit + "', '" + replicasNeeded + "')"
	settings, err := client.Collect(query(ctx, c, statement, scanSetting))
	found := retention{}
	for _, setting := range settings {
		found[setting.Name] = settingFloat(setting.Value)
	}
	return found, err
}

// logLimits bound the age of a binary log, and the size of all together. Zero is no limit.
type logLimits struct {
	seconds, bytes float64
}

// tightenedBy returns the limits that a new value lowers or puts in force. A lower limit
// counts even while purging is suspended, because the same apply may resume it.
func (r retention) tightenedBy(name string, value float64) logLimits {
	held, exists := r[name]
	if !exists || r["log_bin"] == 0 {
		return logLimits{}
	}
	current := logLimits{
		seconds: cmp.Or(r[expireSeconds], r[expireDays]*secondsPerDay),
		bytes:   cmp.Or(r[totalSize], r[spaceLimit]),
	}
	lowers := func(limit, from float64) bool { return limit > 0 && (from == 0 || limit < from) }
	switch {
	case name == expireSeconds && lowers(value, current.seconds):
		return logLimits{seconds: value}
	case name == expireDays && lowers(value*secondsPerDay, current.seconds):
		return logLimits{seconds: value * secondsPerDay}
	case (name == totalSize || name == spaceLimit) && lowers(value, current.bytes):
		return logLimits{bytes: value}
	case name == autoPurge && value > held:
		return logLimits{seconds: current.seconds}
	case name == replicasNeeded && value < held:
		return current
	}
	return logLimits{}
}

// purge applies the limits to logs of these sizes, oldest first, of which none is more than
// maxAge seconds old. The last is being written, and stays.
func (l logLimits) purge(sizes []uint64, maxAge float64) Purge {
	var total uint64
	for _, size := range sizes {
		total += size
	}
	var purge Purge
	mayExpire := l.seconds > 0 && l.seconds <= maxAge
	for _, size := range sizes[:max(len(sizes)-1, 0)] {
		if mayExpire || l.bytes > 0 && float64(total-purge.Bytes) > l.bytes {
			purge = Purge{Files: purge.Files + 1, Bytes: purge.Bytes + size, ByAge: mayExpire}
		}
	}
	return purge
}

// installationAge returns how many seconds ago the data directory was made, or infinity if that
// cannot be told. MySQL dates the passwords of its own locked accounts then, and never again.
func (c *Client) installationAge(ctx context.Context) (float64, error) {
	if c.Server().MariaDB {
		return math.Inf(1), nil
	}
	age, err := queryValue[sql.NullFloat64](ctx, c, `SELECT UNIX_TIMESTAMP() - UNIX_TIMESTAMP(MIN(password_last_changed))
		FROM mysql.user WHERE User IN ('mysql.infoschema', 'mysql.session', 'mysql.sys')`)
	if errors.Is(err, client.ErrPermission) || err == nil && !age.Valid {
		return math.Inf(1), nil
	}
	return age.Float64, err
}

// settingFloat returns the number that a value stands for, or zero for text, which the server refuses.
func settingFloat(value string) float64 {
	number, _ := strconv.ParseFloat(CanonicalSetting(value), 64)
	return number
}
