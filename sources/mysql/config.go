package mysql

import (
	"cmp"
	"errors"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"
)

// config turns options into the driver's form. Multi-statements and LOCAL INFILE stay off, as is its default.
func (o options) config() (*mysql.Config, error) {
	config := mysql.NewConfig()
	config.User, config.Passwd, config.DBName = o["user"], o["password"], o["database"]
	config.Logger = &mysql.NopLogger{}
	config.ConnectionAttributes = "program_name:scant"
	config.AllowCleartextPasswords = o.isOn("enable-cleartext-plugin")
	config.MaxAllowedPacket = 1 << 30 // The server has its own limit.
	config.Timeout, _ = o.connectTimeout()

	host := cmp.Or(o["host"], "localhost")
	port, _ := o.port()
	config.Net, config.Addr = "tcp", net.JoinHostPort(host, port)
	if socket := o["socket"]; socket != "" && host == "localhost" {
		config.Net, config.Addr = "unix", socket
	}

	mode, _ := o.sslMode()
	if mode == sslDisabled || mode == sslPreferred && config.Net == "unix" {
		return config, nil
	}
	config.AllowFallbackToPlaintext = mode == sslPreferred
	var err error
	config.TLS, err = o.tlsConfig(mode, host)
	return config, err
}

func (o options) isOn(name string) bool {
	switch strings.ToLower(o[name]) {
	case "1", "on", "true", "y", "yes":
		return true
	}
	return false
}

func (o options) port() (string, error) {
	port := cmp.Or(o["port"], "3306")
	if number, err := strconv.ParseUint(port, 10, 16); err != nil || number == 0 {
		return "", errors.New("the port must be a number from 1 to 65535")
	}
	return port, nil
}

func (o options) connectTimeout() (time.Duration, error) {
	const fallback = 10 * time.Second
	seconds, err := strconv.ParseUint(cmp.Or(o["connect-timeout"], "0"), 10, 31)
	if err != nil {
		return 0, errors.New("connect-timeout must be a whole number of seconds")
	}
	return cmp.Or(time.Duration(seconds)*time.Second, fallback), nil
}
