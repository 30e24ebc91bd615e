{{- $labels := merge (dict "application" "nova" "release_group" .Release.Name) .Values.pod.labels.default }}
{{- range $name, $is := dict "nova-api-osapi" "Deployment os-api" "nova-compute-default" "DaemonSet compute" "nova-compute-cmp-1-0a1b2c3d" "DaemonSet compute" "nova-backups" "Deployment backups" }}
{{- $own := merge (dict "component" (last (splitList " " $is))) $labels | toJson }}
---
apiVersion: apps/v1
kind: {{ first (splitList " " $is) }}
metadata: {name: {{ $name }}}
spec:
  selector: {matchLabels: {{ $own }}}
  template:
    metadata: {labels: {{ $own }}}
    spec:
      initContainers: [{name: old-init, image: nova}]
      containers: [{name: old, image: nova, volumeMounts: [{name: old-etc, mountPath: /etc/nova}]}]
      volumes: [{name: old-etc, secret: {secretName: nova-etc}}]
{{- end }}
---
apiVersion: v1
kind: Service
metadata: {name: nova-api}
spec:
  ports: [{name: old, port: 8774}]
  selector: {{ merge (dict "component" "os-api") $labels | toJson }}
---
apiVersion: v1
kind: Secret
metadata: {name: nova-etc}
stringData: {password: {{ .Values.endpoints.oslo_db.auth.nova.password }}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: nova-data}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1Gi}}
