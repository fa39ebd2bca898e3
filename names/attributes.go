package names

// Attributes that the frame adds.
const (
	AttrAdoptExisting = "adopt_existing"
	AttrAllowDataLoss = "allow_data_loss"
	AttrDrift         = "drift"
	AttrForceDestroy  = "force_destroy"
	AttrNamePrefix    = "name_prefix"
	AttrRestoredAt    = "restored_at"
	AttrServer        = "server"
	AttrSkipDestroy   = "skip_destroy"
	AttrTimeout       = "timeout"
	AttrTimeouts      = "timeouts"
)

// Attributes that mean the same in several services.
const (
	AttrDatabase    = "database"
	AttrDescription = "description"
	AttrExclusive   = "exclusive"
	AttrName        = "name"
	AttrPassword    = "password"
	AttrUsername    = "username"
	AttrVersion     = "version"
)

// Settings of a server that the environment can supply.
const (
	SettingCACertificate = "ca_certificate"
	SettingPassword      = AttrPassword
	SettingProxyURL      = "proxy_url"
	SettingURL           = "url"
	SettingUsername      = AttrUsername
)
